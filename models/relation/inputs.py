"""Questions as the arrays that the network reads."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearkb.models.relation.protocol import Question
from nearkb.models.text.tags import LETTERS

PADDING, UNKNOWN = 0, 1
# Training text seldom has these, and "isnt" must deny as "isn't" does.
_USUAL_SPELLINGS = {"nt": "n't", "w/": "with", "w/o": "without", "&": "and"}
_TAG_IDS = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))


class Inputs(NamedTuple):
    words: NDArray[np.int64]
    """Sentences by tokens, padded."""
    tags: NDArray[np.int64]
    pairs: NDArray[np.int64]
    """One row a pair: its sentence, then its earlier and its later head noun."""


class InputBuilder:
    def __init__(self, known_words: Sequence[str]) -> None:
        self._word_ids = {word: index for index, word in enumerate(known_words, UNKNOWN + 1)}
        self._word_ids |= {typed: self._word_ids.get(usual, UNKNOWN) for typed, usual in _USUAL_SPELLINGS.items()}

    def __call__(self, questions: Sequence[Question]) -> Inputs:
        lengths = np.array([len(question.words) for question in questions])
        is_word = np.arange(lengths.max()) < lengths[:, None]
        words, tags = np.full((2, *is_word.shape), PADDING, dtype=np.int64)
        all_words = chain.from_iterable([question.words for question in questions])
        words[is_word] = np.fromiter(map(self._word_ids.get, all_words, repeat(UNKNOWN)), dtype=np.int64)
        all_tags = "".join([question.tags for question in questions])
        tags[is_word] = np.frombuffer(all_tags.encode().translate(_TAG_IDS), dtype=np.uint8)
        pairs = [(row, *pair) for row, question in enumerate(questions) for pair in question.pairs]
        return Inputs(words, tags, np.array(pairs, dtype=np.int64))
