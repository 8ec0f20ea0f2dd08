"""What queries return, in Python and as the HTTP API's JSON."""

from msgspec import Struct


class RankedPair(Struct, gc=False):
    """A pair's figures. `a` comes before `b` in the alphabet."""

    a: str
    b: str
    f0: int
    f1: float
    f2: float
    f3: int
    f4: float
    relatedness: float
    score: float
    fact: bool


class Neighbour(Struct):
    """An object, the mean of its scores with the objects asked about, and its pairs with them."""

    object: str
    score: float
    pairs: list[RankedPair]


class Naming(Struct):
    """The KB's name for what was typed. With a `similarity`, a similar object stands in for it."""

    typed: str
    object: str
    similarity: float | None = None
