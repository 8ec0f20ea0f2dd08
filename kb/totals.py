"""A pair's totals, and all that follows from them."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from msgspec import Struct

from nearkb.schemas.events import RelationCount
from nearkb.schemas.messages import CONFIDENCE_SCALE, PRIOR_SCALE, RELATEDNESS_SCALE
from nearkb.schemas.relations import PLACINGS, placing_number

_FACT_MIN_SUPPORT = 3
_FACT_MIN_PRIOR, _SPELLED_OUT_MIN_PRIOR = 0.45, 0.25
# Text that is this sure makes a fact of any pair, so that a domain can teach what general English does not.
_FACT_CERTAINTY = 0.88
# The prior weighs as much as one sentence, and a tenth of those that mention the objects. So a few sentences overrule
# it in a small KB, and a coincidence does not in a large one.
_PRIOR_SENTENCES, _PRIOR_SHARE = 1, 0.1
_ON_AND_IN = [(placing_number("on", subject), placing_number("in", subject)) for subject in (0, 1)]


class Counted(Struct, frozen=True, array_like=True, gc=False):
    """What one sentence added to one pair."""

    key: str
    confidence: int
    placing: int = 0


class Expectation(NamedTuple):
    """What is believed of a pair before any sentence."""

    scaled_relatedness: int
    scaled_prior: int
    is_alike: bool


class Totals(Struct, frozen=True, array_like=True, gc=False):
    """f0 to f4 of Xu, Lin and Zhu (2018), over the sentences that mention both objects."""

    f0: int = 0
    scaled_f1: int = 0
    f3: int = 0
    scaled_relatedness: int = 0
    is_fact: bool = False
    scaled_prior: int = 0
    is_alike: bool = False
    placings: dict[int, int] = {}
    """How many sentences state each of `PLACINGS`."""

    def changed(
        self, gained: Sequence[Counted], lost: Sequence[Counted], expected: Expectation, fact_threshold: int | None
    ) -> "Totals":
        """With some sentences more and some fewer. No other row decides if it is a fact, and so no order does."""
        f0, scaled_f1, f3, placings = self.f0, self.scaled_f1, self.f3, self.placings.copy()
        for step, sentences in ((1, gained), (-1, lost)):
            for sentence in sentences:
                f0 += step
                scaled_f1 += step * sentence.confidence
                if 2 * sentence.confidence > CONFIDENCE_SCALE:
                    f3 += step
                    if placing := sentence.placing:
                        placings[placing] = placings.get(placing, 0) + step
        if lost:
            placings = {placing: count for placing, count in placings.items() if count}
        if fact_threshold is not None:
            is_fact = f3 >= fact_threshold
        else:
            is_fact = f3 >= _FACT_MIN_SUPPORT and _is_fact(
                f0, scaled_f1 / CONFIDENCE_SCALE, sum(placings.values()), expected
            )
        relatedness, prior, is_alike = expected
        return Totals(f0, scaled_f1, f3, relatedness, is_fact, prior, is_alike, placings)

    @property
    def expected(self) -> Expectation:
        return Expectation(self.scaled_relatedness, self.scaled_prior, self.is_alike)

    @property
    def f1(self) -> float:
        return self.scaled_f1 / CONFIDENCE_SCALE

    @property
    def f2(self) -> float:
        return _ratio(self.scaled_f1, CONFIDENCE_SCALE * self.f0)

    @property
    def f4(self) -> float:
        return _ratio(self.f3, self.f0)

    @property
    def relatedness(self) -> float:
        return self.scaled_relatedness / RELATEDNESS_SCALE

    @property
    def prior(self) -> float:
        return self.scaled_prior / PRIOR_SCALE

    def placed(self, thing: str, ground: str) -> tuple[int, int]:
        """How many sentences put the thing on the ground, and how many in it."""
        on, inside = _ON_AND_IN[ground < thing]
        return self.placings.get(on, 0), self.placings.get(inside, 0)

    def relations(self, a: str, b: str) -> list[RelationCount]:
        if not self.placings:
            return []
        ranked = sorted(self.placings.items(), key=lambda entry: (-entry[1], entry[0]))
        placings = ((PLACINGS[number], count) for number, count in ranked)
        return [RelationCount(each.relation, each.subject_among(a, b), n) for each, n in placings if each.relation]


UNSEEN = Totals()


def near_score(prior: float, totals: Totals, a_sentences: int, b_sentences: int) -> float:
    # On Kafka a pair's record can arrive just before its objects' records.
    mentions = sqrt(max(a_sentences, totals.f0) * max(b_sentences, totals.f0))
    return _moved(prior, totals.f1, totals.f0, mentions)


def where_score(prior: float, totals: Totals, stated: int, thing_sentences: int) -> float:
    """`stated` sentences put the thing on or in the other. One that leaves the relation unstated counts as `prior`."""
    support = stated + prior * (totals.f3 - sum(totals.placings.values()))
    return _moved(prior, support, support, max(thing_sentences, totals.f0))


def _moved(prior: float, support: float, sentences: float, mentions: float) -> float:
    weight = _PRIOR_SENTENCES + _PRIOR_SHARE * mentions
    return (weight * prior + support) / (weight + sentences)


def _is_fact(f0: int, f1: float, stated: int, expected: Expectation) -> bool:
    # The mean confidence, as if one more sentence had been undecided.
    certainty = (f1 + 0.5) / (f0 + 1)
    is_spelled_out = stated >= _FACT_MIN_SUPPORT and 2 * stated > f0
    if certainty <= 0.5 or (expected.is_alike and not is_spelled_out):
        return False
    least_prior = _SPELLED_OUT_MIN_PRIOR if is_spelled_out else _FACT_MIN_PRIOR
    return expected.scaled_prior >= least_prior * PRIOR_SCALE or certainty >= _FACT_CERTAINTY


def _ratio(part: int, whole: int) -> float:
    """To six decimals. `round` would take several times as long, by way of a string."""
    return (2_000_000 * part + whole) // (2 * whole or 1) / 1_000_000
