"""The concepts of a batch of sentences, as columns."""

from collections.abc import Iterable
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from nearkb.models.scans import Indexes, Mask, spans
from nearkb.models.text.words import Texts, look_up


class Found(NamedTuple):
    text: Texts
    is_event: Mask
    first: Indexes
    """Its first and last token, counted through the whole batch."""
    last: Indexes
    negated: Mask

    @classmethod
    def in_order(cls, groups: Iterable[tuple[Indexes, "Found"]]) -> "Found":
        """One list from several, each with its concepts' places in it."""
        places, found = zip(*groups, strict=True)
        columns = cls._make(map(np.concatenate, zip(*found, strict=True)))
        return columns.only(np.concatenate(places).argsort(kind="stable"))

    def only(self, which: Indexes | Mask) -> "Found":
        return Found._make(column[which] for column in self)

    def distinct(self, sentence_of_token: Indexes) -> "Found":
        """Without a sentence's repeats, and without a single word that is already inside a longer concept of it."""
        texts, first_use_of = first_uses(self.text)
        sentences = sentence_of_token[self.first] * (len(texts) + 1)
        words, starts, stops = split_words(self.text.tolist())
        is_single = stops - starts == 1
        owners, places = spans(starts[~is_single], stops[~is_single])
        inside = np.sort(sentences[~is_single][owners] + look_up(first_use_of, words[places]))
        keys = sentences + texts
        is_kept = np.zeros_like(is_single)
        is_kept[np.unique(2 * keys + self.negated, return_index=True)[1]] = True
        is_kept[is_single] &= inside.searchsorted(keys[is_single]) == inside.searchsorted(keys[is_single], "right")
        return self.only(is_kept)


def first_uses(texts: Texts) -> tuple[Indexes, dict[str, int]]:
    """Where each text first occurs, by its place and by itself."""
    places: dict[str, int] = {}
    return np.fromiter(map(places.setdefault, texts.tolist(), count()), dtype=np.intp, count=len(texts)), places


def split_words(texts: list[str]) -> tuple[Texts, Indexes, Indexes]:
    """All the texts' words end to end, and where each text's own start and stop."""
    sizes = np.fromiter(map(str.count, texts, repeat(" ")), dtype=np.intp, count=len(texts)) + 1
    stops = np.cumsum(sizes)
    return np.fromiter(" ".join(texts).split(" "), dtype=object, count=sizes.sum()), stops - sizes, stops
