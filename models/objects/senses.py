"""Judges whether a word of the vocabulary is a physical thing where it stands.

One small network reads a head noun in its sentence: a table in a database is no thing. Another reads a modifier with
its head: "kitchen counter" has a kitchen, and "apple juice" has no apple.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from nearkb.models.common import shipped
from nearkb.models.common.arrays import Vectors
from nearkb.models.common.graphs import Graph, read_metadata
from nearkb.models.common.scans import Indexes, Mask
from nearkb.models.similarity.vectors import TermVectors, sum_rows
from nearkb.models.text.tagged import Sentences
from nearkb.models.text.tags import ADJECTIVES, END, NOUNS, VERBS, letters

FEATURE_ROWS = 65_521
THING_LOGIT = 1.0
"""Training has far more things than others. On held-out sentences, this keeps 96% of things."""
_CONTENT = NOUNS + VERBS + ADJECTIVES
_UNINFORMATIVE = END + letters("DT", ".", ",", ":")
_CONTENT_STEPS = np.array([-4, -3, -2, -1, 1, 2, 3])
_TOPIC_STEPS = np.r_[-14:0, 1:14]
# Bounds the memory that the topics' vectors take.
_BLOCK_NOUNS = 1_024


class Clues(NamedTuple):
    """What a network reads, with one row for each noun."""

    vectors: Vectors
    features: NDArray[np.int64]


class ClueReader:
    def __init__(self, vectors: TermVectors) -> None:
        self._vectors = vectors

    def of_heads(self, sentences: Sentences, nouns: Indexes) -> Clues:
        """The noun with each word beside it and each content word near it, and the topic of the words around."""
        is_end, is_content = sentences.tagged(END), sentences.tagged(_CONTENT)
        before, after = nouns - 1, nouns + 1
        window = [before - ~is_end[before], before, after, after + ~is_end[after]]
        noun = _hashes(sentences, nouns)
        # "The" or a full stop beside a noun says nothing of its sense, and would only be learned by heart.
        beside = [_hashes(sentences, tokens) * ~sentences.tagged(_UNINFORMATIVE)[tokens] for tokens in window]
        features = [noun, _hashes(sentences, nouns, as_written=True), *beside[1:3], *(31 * noun + w for w in beside)]
        features.append(noun * sentences.tagged(letters("CD"))[before])

        content = np.flatnonzero(is_content)
        places = content.searchsorted(nouns)[:, None] + _CONTENT_STEPS
        nearby = content.take(places, mode="clip")
        is_own = (places >= 0) & (places < len(content)) & (sentences.numbers[nearby] == sentences.numbers[nouns, None])
        words = _hashes(sentences, nearby.ravel()).reshape(nearby.shape) * is_own
        vectors = [self._of(sentences, tokens) for tokens in (nouns, before)]
        clues = _clues([*vectors, self._topics(sentences, nouns)], features)
        unordered = np.hstack([words, (37 * noun[:, None] + words) * is_own]) % FEATURE_ROWS
        return clues._replace(features=np.hstack([clues.features, unordered]))

    def of_modifiers(self, sentences: Sentences, modifiers: Indexes, heads: Indexes) -> Clues:
        modifier, head = self._of(sentences, modifiers), self._of(sentences, heads)
        return _clues([modifier, head, 8 * modifier * head], [_hashes(sentences, each) for each in (modifiers, heads)])

    def _topics(self, sentences: Sentences, nouns: Indexes) -> Vectors:
        numbers, tokens = sentences.numbers[nouns, None], nouns[:, None] + _TOPIC_STEPS
        is_topical = (tokens >= sentences.firsts[numbers]) & (tokens < sentences.separators[numbers])
        is_topical[is_topical] = sentences.tagged(_CONTENT)[tokens[is_topical]]
        rows = np.full(tokens.shape, -1, dtype=np.int32)
        rows[is_topical] = self._rows(sentences, tokens[is_topical])
        width = is_topical.sum(axis=1).max(initial=1)
        return sum_rows(self._vectors.table, np.sort(rows)[:, ::-1][:, :width])

    def _of(self, sentences: Sentences, tokens: Indexes) -> Vectors:
        return sum_rows(self._vectors.table, self._rows(sentences, tokens)[:, None])

    def _rows(self, sentences: Sentences, tokens: Indexes) -> NDArray[np.int32]:
        rows: NDArray[np.int32] = sentences.lemmas.table.ask(self._row, sentences.lemmas.ids[tokens]) - 1
        return rows

    def _row(self, lemma: str) -> int:
        """Counted from 1, with 0 for a word that has no vector."""
        return self._vectors.row_of.get(lemma, -1) + 1


class Senses:
    def __init__(self, folder: Path, vectors: TermVectors) -> None:
        heads, modifiers = (shipped.file(folder, name) for name in (shipped.SENSES, shipped.COMPOUNDS))
        self._heads, self._modifiers, self._read = Graph(heads), Graph(modifiers), ClueReader(vectors)
        self._ambiguous = frozenset(read_metadata(heads)["ambiguous"].split("\n"))

    def are_things(self, sentences: Sentences, nouns: Indexes) -> Mask:
        """A noun that training only ever met as a thing is one."""
        are_things = ~sentences.lemmas[nouns].among(self._ambiguous)
        for block in _blocks(np.flatnonzero(~are_things)):
            are_things[block] = self._heads(**self._read.of_heads(sentences, nouns[block])._asdict()) > THING_LOGIT
        return are_things

    def are_present(self, sentences: Sentences, modifiers: Indexes, heads: Indexes) -> Mask:
        """Whether each modifier is its head's place or whole, and not its material, flavour, purpose or kind."""
        are_present = np.zeros(len(modifiers), dtype=np.bool_)
        for block in _blocks(np.arange(len(modifiers))):
            clues = self._read.of_modifiers(sentences, modifiers[block], heads[block])
            are_present[block] = self._modifiers(**clues._asdict()) > 0
        return are_present


def _blocks(places: Indexes) -> list[Indexes]:
    return [places[start : start + _BLOCK_NOUNS] for start in range(0, len(places), _BLOCK_NOUNS)]


def _hashes(sentences: Sentences, tokens: Indexes, as_written: bool = False) -> NDArray[np.int64]:
    words = sentences.words if as_written else sentences.lemmas
    return words.table.ask(_hash, words.ids[tokens]).astype(np.int64)


def _hash(word: str) -> int:
    return xxh32_intdigest(word.encode()) >> 1


def _clues(vectors: list[Vectors], features: list[NDArray[np.int64]]) -> Clues:
    # The same word means another thing in each column.
    salts = np.arange(1, len(features) + 1) * 1_009
    return Clues(np.hstack(vectors), (np.stack(features, axis=1) + salts) % FEATURE_ROWS)
