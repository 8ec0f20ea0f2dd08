"""The tokens of a whole batch of sentences, as arrays."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from nearkb.models.common.scans import Indexes, Mask, spans
from nearkb.models.text.spellings import features
from nearkb.models.text.splitting import split_chunk
from nearkb.models.text.words import Words, WordTable
from nearkb.schemas.limits import MAX_WORD_CHARS

SEPARATOR = "\n"
_MAX_REMEMBERED_CHUNKS = 300_000
_MAX_CHUNK_TOKENS = MAX_WORD_CHARS + 1
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Tokens:
    """The tokens of many sentences end to end, each sentence followed by a separator token."""

    words: Words
    """In lower case."""
    features: NDArray[np.uint64]
    """For each distinct form of a word, the hashes of its norm, prefix, suffix and shape."""
    forms: Indexes
    """Each token's row of `features`."""
    starts: Indexes
    """Character offsets within the token's own sentence."""
    ends: Indexes
    is_separator: Mask


class Tokenizer:
    """Splits each space-separated chunk once, and remembers its tokens."""

    def __init__(self) -> None:
        self._forget()

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        """Tokenize non-empty sentences whose words are separated by single spaces."""
        if len(self._places) > _MAX_REMEMBERED_CHUNKS:
            self._forget()
        chunks = f" {SEPARATOR} ".join([*sentences, ""]).split(" ")
        chunks.pop()
        places = np.fromiter(map(self._places.get, chunks, repeat(0)), dtype=np.intp, count=len(chunks))
        unknown = np.flatnonzero(places == 0)
        if new := list(map(chunks.__getitem__, unknown.tolist())):
            self._learn(set(new))
            places[unknown] = list(map(self._places.__getitem__, new))
        firsts, counts = np.divmod(places, _MAX_CHUNK_TOKENS)
        chunk_of, rows = spans(firsts, firsts + counts)
        forms = np.frombuffer(self._chunk_forms, dtype=np.int32).take(rows).astype(np.intp)
        word_ids, lengths = (np.frombuffer(each, dtype=np.intp).take(forms) for each in (self._word_ids, self._lengths))

        words = Words(self._words, word_ids)
        is_separator = words.are(SEPARATOR)
        spaces = np.diff(chunk_of, append=len(chunks)) * ~is_separator
        next_offsets = np.cumsum(lengths + spaces)
        ends = next_offsets - spaces - np.maximum.accumulate(next_offsets * is_separator)
        is_used = np.zeros(len(self._forms), dtype=np.bool_)
        is_used[forms] = True
        used = np.flatnonzero(is_used)
        renumbered = np.empty(len(self._forms), dtype=np.intp)
        renumbered[used] = np.arange(len(used))
        all_features = np.frombuffer(self._features, dtype=np.uint64).reshape(len(self._forms), -1)
        return Tokens(words, all_features[used], renumbered[forms], ends - lengths, ends, is_separator)

    def _learn(self, chunks: Iterable[str]) -> None:
        for chunk in chunks:
            # Splitting is quadratic in a chunk's length.
            plain = chunk if len(chunk) <= MAX_WORD_CHARS else "x" * len(chunk)
            tokens = split_chunk(plain if plain.isascii() else plain.translate(_PLAIN_QUOTES))
            self._places[chunk] = len(self._chunk_forms) * _MAX_CHUNK_TOKENS + len(tokens)
            for text, norm in tokens:
                if (form := self._forms.get(key := f"{text} {norm}" if norm else text)) is None:
                    form = self._forms[key] = len(self._forms)
                    self._word_ids.append(self._words[text if text.islower() else text.lower()])
                    self._lengths.append(len(text))
                    self._features.extend(features(text, norm))
                self._chunk_forms.append(form)

    def _forget(self) -> None:
        self._words = WordTable()
        self._places: dict[str, int] = {}
        """Each chunk's first place in `_chunk_forms` times `_MAX_CHUNK_TOKENS`, plus its number of tokens."""
        self._chunk_forms = array("i")
        self._forms: dict[str, int] = {}
        self._word_ids, self._lengths, self._features = array("l"), array("l"), array("Q")
        self._learn([SEPARATOR])
