"""Questions that a KB answers."""

from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

from nearkb.kb.rows import EVIDENCE, OBJECTS, PAIRS, REVERSED_PAIRS
from nearkb.kb.store import Store
from nearkb.kb.totals import Totals
from nearkb.schemas.events import Evidence, pair_key


class RankedPair(Struct, gc=False):
    a: str
    b: str
    f0: int
    f1: float
    f2: float
    f3: int
    f4: float
    score: float
    fact: bool


class KnowledgeBase:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.sentences: Callable[[str], int] = cache(lambda name: OBJECTS.read(store, [name]).get(name, 0))
        """How many sentences mention an object."""

    def pairs(self, only_facts: bool = False) -> Iterator[RankedPair]:
        """In the order of their keys."""
        return (self._ranked(key, own) for key, own in self._store.scan(PAIRS) if not only_facts or own.is_fact)

    def pair(self, a: str, b: str) -> RankedPair | None:
        key = pair_key(a, b)
        totals = PAIRS.read(self._store, [key]).get(key)
        return None if totals is None else self._ranked(key, totals)

    def neighbours(self, name: str) -> list[RankedPair]:
        """The pairs that hold an object and that some sentence supports, the best first."""
        earlier = [pair_key(*key.split("|")) for key, _ in self._store.scan(REVERSED_PAIRS, f"{name}|")]
        totals = PAIRS.read(self._store, earlier) | dict(self._store.scan(PAIRS, f"{name}|"))
        return sorted((self._ranked(key, own) for key, own in totals.items() if own.f3), key=by_rank)

    def evidence(self, a: str, b: str) -> list[Evidence]:
        key = pair_key(a, b)
        return EVIDENCE.read(self._store, [key]).get(key, [])

    def _ranked(self, key: str, totals: Totals) -> RankedPair:
        a, b = key.split("|")
        # On Kafka a pair's record can arrive just before its objects' records.
        score = totals.score(max(self.sentences(a), totals.f0), max(self.sentences(b), totals.f0))
        return RankedPair(a, b, totals.f0, totals.f1, totals.f2, totals.f3, totals.f4, round(score, 6), totals.is_fact)


def by_rank(pair: RankedPair) -> tuple[float, str, str]:
    return -pair.score, pair.a, pair.b
