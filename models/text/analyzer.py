"""From sentences to words, tags and lemmas."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearkb.models import shipped
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.tagger import Tagger
from nearkb.models.text.tags import HYPHEN, LETTERS, NOUNS, OTHER, PENN_TAGS
from nearkb.models.text.tokens import Tokenizer

_LETTER_CODES = np.frombuffer(LETTERS.encode(), dtype=np.uint8)
_JOINS_COMPOUND = np.array([letter in NOUNS + HYPHEN for letter in LETTERS])
_IS_NOUN = np.array([letter in NOUNS for letter in LETTERS])
_AFTERWORDS = frozenset(
    {"today", "yesterday", "tomorrow", "tonight", "online", "offline", "outside", "inside", "nearby", "upstairs"}
    | {"downstairs", "indoors", "outdoors", "overhead", "lol", "haha", "btw", "tho", "asap", "ugh", "please"}
)


class Sentence(NamedTuple):
    """A sentence, with one entry a token in every other field."""

    text: str
    words: list[str]
    """In lower case."""
    lemmas: list[str]
    tags: str
    starts: list[int]
    ends: list[int]


class Analyzer:
    def __init__(self, folder: Path = shipped.FOLDER) -> None:
        self.lemmatizer = Lemmatizer.load(folder / shipped.LEMMAS)
        self._tagger = Tagger.load(folder / shipped.TAGGER)
        self._tokenizer = Tokenizer()

    def __call__(self, sentences: Sequence[str]) -> list[Sentence]:
        """Analyse non-empty sentences whose words are separated by single spaces."""
        if not sentences:
            return []
        tokens = self._tokenizer([_unshouted(sentence) for sentence in sentences])
        tag_ids = self._tagger.tag(tokens)
        # An emoji or a mark of emphasis, taken for a noun, would hide the real noun before it.
        is_symbol = np.array([word != "-" and not any(map(str.isalnum, word)) for word in tokens.words.tolist()])
        tag_ids[is_symbol[tokens.word_ids] & _JOINS_COMPOUND[tag_ids]] = PENN_TAGS.index(OTHER)

        # In "rented a car online" and "sold the car yesterday", the car is the head noun.
        is_afterword = np.array(list(map(_AFTERWORDS.__contains__, tokens.words.tolist())))[tokens.word_ids]
        is_noun = _IS_NOUN[tag_ids]
        tag_ids[1:][is_afterword[1:] & is_noun[1:] & is_noun[:-1]] = PENN_TAGS.index("RB")

        # Each distinct word and tag is lemmatized once for the whole batch.
        readings, reading_ids = np.unique(tokens.word_ids * len(LETTERS) + tag_ids, return_inverse=True)
        reading_words = tokens.words[readings // len(LETTERS)].tolist()
        reading_tags = _LETTER_CODES[readings % len(LETTERS)].tobytes().decode()
        lemma_table = np.array(list(map(self.lemmatizer.lemma, reading_words, reading_tags)), dtype=object)

        words, lemmas = tokens.words[tokens.word_ids].tolist(), lemma_table[reading_ids].tolist()
        tags = _LETTER_CODES[tag_ids].tobytes().decode()
        starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
        analysed = []
        first = 0
        for text, separator in zip(sentences, np.flatnonzero(tokens.is_separator).tolist(), strict=True):
            own = slice(first, separator)
            analysed.append(Sentence(text, words[own], lemmas[own], tags[own], starts[own], ends[own]))
            first = separator + 1
        return analysed


def _unshouted(sentence: str) -> str:
    """Capitals throughout mark no name, and the tagger is surer of lower case. Offsets must not move."""
    shouted = sentence.isupper() or (sentence.istitle() and sentence.count(" ") >= 4)
    return lower if shouted and len(lower := sentence.lower()) == len(sentence) else sentence
