"""Arrays of words as numbers, so that a question about a word is asked once, however often the word occurs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearkb.models.common.scans import Indexes, Mask

Texts = NDArray[np.object_]

_UNASKED = -1


class WordTable(dict[str, int]):
    """Gives each new word the next number."""

    def __init__(self) -> None:
        self.spellings: Texts = np.empty(1_024, dtype=object)
        self._answers: dict[Callable[[str], Any], NDArray[Any]] = {}

    def __missing__(self, word: str) -> int:
        number = self[word] = len(self)
        if number == len(self.spellings):
            self.spellings = np.concatenate([self.spellings, np.empty_like(self.spellings)])
        self.spellings[number] = word
        return number

    def number(self, words: Iterable[str]) -> "Words":
        return Words(self, np.fromiter(map(self.__getitem__, words), dtype=np.intp))

    def ask(self, question: Callable[[str], Any], ids: Indexes, kind: type = np.int32) -> NDArray[Any]:
        """Each word's answer: a truth value, or a word as its number. They are kept by the question's identity."""
        answers = self._answers.get(question, np.empty(0, dtype=kind))
        if room := len(self.spellings) - len(answers):
            answers = self._answers[question] = np.concatenate([answers, np.full(room, _UNASKED, dtype=kind)])
        found = answers.take(ids)
        if found.min(initial=0) != _UNASKED:
            return found
        is_new = np.zeros(len(answers), dtype=np.bool_)
        is_new[ids[found == _UNASKED]] = True
        new = np.flatnonzero(is_new)
        fresh = list(map(question, self.spellings[new].tolist()))
        answers[new] = self.number(fresh).ids if isinstance(fresh[0], str) else fresh
        return answers.take(ids)


@dataclass(slots=True)
class Words:
    table: WordTable
    ids: Indexes

    def __getitem__(self, which: Indexes | Mask) -> "Words":
        return Words(self.table, self.ids[which])

    @property
    def spelled(self) -> Texts:
        return self.table.spellings.take(self.ids)

    def are(self, word: str) -> Mask:
        same: Mask = self.ids == self.table[word]
        return same

    def among(self, words: frozenset[str]) -> Mask:
        return self.satisfy(words.__contains__)

    def satisfy(self, test: Callable[[str], bool]) -> Mask:
        """`test` must be the same function each time, and not a new lambda, or its answers pile up."""
        return self.table.ask(test, self.ids, np.int8).view(np.bool_)

    def changed(self, change: Callable[[str], str]) -> "Words":
        return Words(self.table, self.table.ask(change, self.ids).astype(np.intp))


def look_up(numbers: Mapping[str, int], texts: Iterable[str]) -> Indexes:
    """Each text's number, or -1."""
    return np.fromiter(map(numbers.get, texts, repeat(-1)), dtype=np.intp)
