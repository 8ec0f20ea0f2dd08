"""A pair's totals, and all that follows from them."""

from math import sqrt

from msgspec import Struct

from nearkb.schemas.messages import CONFIDENCE_SCALE

_FACT_MIN_SUPPORT = 3
_FACT_MIN_MEAN_CONFIDENCE = 0.6
# Without it, two rare objects that one story puts together would outrank every well-attested pair.
_SCORE_DAMPING = 150


class Totals(Struct, frozen=True, array_like=True, gc=False):
    """f0 to f4 of Xu, Lin and Zhu (2018), over the sentences that mention both objects."""

    f0: int = 0
    scaled_f1: int = 0
    f3: int = 0

    def plus(self, confidences: list[int]) -> "Totals":
        supporting = sum([2 * confidence > CONFIDENCE_SCALE for confidence in confidences])
        return Totals(self.f0 + len(confidences), self.scaled_f1 + sum(confidences), self.f3 + supporting)

    @property
    def f1(self) -> float:
        return self.scaled_f1 / CONFIDENCE_SCALE

    @property
    def f2(self) -> float:
        return round(self.f1 / self.f0, 6)

    @property
    def f4(self) -> float:
        return round(self.f3 / self.f0, 6)

    @property
    def is_fact(self) -> bool:
        """Depends on no other row, so the order in which text arrives cannot change it."""
        return self.f3 >= _FACT_MIN_SUPPORT and self.f2 >= _FACT_MIN_MEAN_CONFIDENCE

    def score(self, a_sentences: int, b_sentences: int) -> float:
        """Roughly, the share of the two objects' sentences that put them near each other."""
        return self.f1 / (sqrt(a_sentences * b_sentences) + _SCORE_DAMPING)
