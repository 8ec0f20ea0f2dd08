"""Scores: the prior, moved by a KB's counts. The prior is always asked afresh, so an older KB gets today's."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nearkb.kb.lookup import Lookup
from nearkb.kb.totals import UNSEEN, Totals, near_score, where_score
from nearkb.models.prior.expecting import Prior
from nearkb.schemas.answers import Neighbour, Placement, RankedPair
from nearkb.schemas.events import pair_key, pair_names
from nearkb.schemas.sizing import batched_by_size

_CHUNK_PAIRS = 5_000


class Ranking:
    def __init__(self, base: Lookup, prior: Prior) -> None:
        self._base, self._prior = base, prior

    def pairs(self, rows: Iterable[tuple[str, Totals]]) -> Iterator[RankedPair]:
        counts = self._base.all_sentences()
        for chunk in batched_by_size(rows, lambda _: 1, _CHUNK_PAIRS):
            names = [pair_names(key) for key, _ in chunk]
            priors = self._prior.of_pairs(*zip(*names, strict=True)).tolist()
            unseen = [pair for pair, (_, totals) in zip(names, chunk, strict=True) if not totals.f0]
            cosines = iter(self._prior.relatedness(*zip(*unseen, strict=True)).tolist() if unseen else ())
            for (a, b), (_, totals), prior in zip(names, chunk, priors, strict=True):
                score = round(near_score(prior, totals, counts.get(a, 0), counts.get(b, 0)), 6)
                relatedness = totals.relatedness if totals.f0 else round(next(cosines), 2)
                figures = totals.f0, totals.f1, totals.f2, totals.f3, totals.f4, relatedness
                yield RankedPair(a, b, *figures, score, totals.is_fact, prior, totals.relations(a, b))

    def near(self, given: Sequence[str], candidates: Sequence[str], is_open: bool, count: int) -> list[Neighbour]:
        """By the mean of their scores with those given. If `is_open`, what sentences support joins the candidates."""
        totals = {name: self._base.supported(name) if is_open else {} for name in given}
        supported = set().union(*totals.values())
        others = sorted(supported.union(candidates).difference(given if is_open else ()))
        if is_open:
            others = self._without_alike(given, others, supported)
        scores, counts = self._prior.together(given, others), self._base.all_sentences()
        column_of = dict(zip(others, range(len(others)), strict=True))
        for row, (name, own) in zip(scores, totals.items(), strict=True):
            own |= self._base.totals(name, [other for other in others if other not in own and other in counts])
            priors, mentions = row.tolist(), counts.get(name, 0)
            for other, pair in own.items():
                if (column := column_of.get(other)) is not None:
                    row[column] = near_score(priors[column], pair, mentions, counts.get(other, 0))
        means = scores.mean(axis=0).round(6)
        best = [others[column] for column in np.argsort(-means, kind="stable")[:count].tolist()]
        pairs = self.pairs((pair_key(n, other), own.get(other, UNSEEN)) for other in best for n, own in totals.items())
        return [Neighbour(other, float(means[column_of[other]]), [next(pairs) for _ in given]) for other in best]

    def where(self, thing: str, candidates: Sequence[str], is_open: bool, count: int) -> list[Placement]:
        return self._placements(thing, True, candidates, is_open, count)

    def contents(self, ground: str, candidates: Sequence[str], count: int) -> list[Placement]:
        return self._placements(ground, False, candidates, True, count)

    def matrix(self, rows: Sequence[str], columns: Sequence[str], is_where: bool) -> NDArray[np.float64]:
        """The names of each side are distinct."""
        scores = self._prior.placed(rows, columns)[0] if is_where else self._prior.together(rows, columns)
        row_of, column_of = ({name: at for at, name in enumerate(names)} for names in (rows, columns))
        counts = self._base.all_sentences()
        for first in filter(counts.__contains__, row_of | column_of):
            for key, totals in self._base.pairs(first=first):
                for a, b in (names := pair_names(key)), names[::-1]:
                    if a in row_of and b in column_of:
                        prior = scores.item(cell := (row_of[a], column_of[b]))
                        if is_where:
                            scores[cell] = where_score(prior, totals, sum(totals.placed(a, b)), counts.get(a, 0))
                        else:
                            scores[cell] = near_score(prior, totals, counts.get(a, 0), counts.get(b, 0))
        return scores.round(6)

    def _placements(
        self, name: str, is_thing: bool, candidates: Sequence[str], is_open: bool, count: int
    ) -> list[Placement]:
        def thing_and_ground(other: str) -> tuple[str, str]:
            return (name, other) if is_thing else (other, name)

        totals = self._base.supported(name)
        others = list(candidates)
        if is_open:
            stated = {other for other, pair in totals.items() if any(pair.placed(*thing_and_ground(other)))}
            others = self._without_alike([name], sorted(stated.union(candidates) - {name}), stated)
        priors, are_on = self._prior.placed([name], others) if is_thing else self._prior.placed(others, [name])
        counts, placements = self._base.all_sentences(), []
        for other, prior, is_on in zip(others, priors.ravel().tolist(), are_on.ravel().tolist(), strict=True):
            (thing, ground), pair = thing_and_ground(other), totals.get(other, UNSEEN)
            on, inside = pair.placed(thing, ground)
            relation: Literal["on", "in"] = "on" if (on > inside if on != inside else is_on) else "in"
            score = round(where_score(prior, pair, on + inside, counts.get(thing, 0)), 6)
            placements.append(Placement(thing, relation, ground, "other", score, prior, on + inside))
        best = heapq.nlargest(count, placements, key=lambda each: each.score)
        for each in best:
            each.kind = self._prior.kinds.of(each.ground)
        return best

    def _without_alike(self, given: Sequence[str], others: list[str], kept: set[str]) -> list[str]:
        """Nobody who asks about a mug wants to hear that a cup is expected."""
        for name in given:
            are_alike = self._prior.kinds.are_alike([name] * len(others), others)
            others = [other for other, is_alike in zip(others, are_alike, strict=True) if other in kept or not is_alike]
        return others
