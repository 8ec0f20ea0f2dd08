"""A KB as users ask it: the commands, the HTTP API and the Python API all come through here."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from nearkb.kb.lookup import Lookup
from nearkb.kb.names import Names
from nearkb.kb.store import Store
from nearkb.kb.totals import UNSEEN
from nearkb.models.text.names import normal_form
from nearkb.schemas.answers import (
    Explanation,
    LikelyPlace,
    Naming,
    ObjectCount,
    Placements,
    RankedPair,
    Scene,
    Search,
    Unread,
)
from nearkb.schemas.errors import NearKBError, NotFound
from nearkb.schemas.events import pair_key, pair_names
from nearkb.schemas.limits import MAX_LISTED_NAMES, MAX_SCENE_OBJECTS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from nearkb.kb.ranking import Ranking

# Each takes some milliseconds.
_EXPLAINED_NAMES = 20


class Matrix(NamedTuple):
    scores: "NDArray[np.float64]"
    """Rows by columns, in the order given. A name that could not be read has zeros."""
    unread: dict[str, str]
    """Those names, each with the reason."""


class KB:
    """Objects may be typed in any case, as plurals or by a synonym. One that cannot be read raises `NotFound`."""

    def __init__(self, store: Store, names: Names, evidence: Store | None) -> None:
        self._base, self._names, self._evidence = Lookup(store), names, evidence and Lookup(evidence)

    def near(self, *objects: str, limit: int = 20, among: Sequence[str] | None = None) -> Scene:
        """What is found near one object, or what else is probably in a scene that has several.

        With `among`, exactly those names are ranked, and keep their spelling.
        """
        if not all(isinstance(typed, str) for typed in objects):
            raise TypeError('Pass each object as a string of its own: near("knife", "fork").')
        if not 0 < len(objects) <= MAX_SCENE_OBJECTS:
            raise NearKBError(f"Name from 1 to {MAX_SCENE_OBJECTS} objects.")
        given = list(map(self.name, objects))
        names = list(dict.fromkeys(naming.object for naming in given))
        if among is None:
            return Scene(given, self._ranking.near(names, self._names.offered(self._names.prior.everyday), True, limit))
        listed, unread = self._read(among)
        ranked = self._ranking.near(names, list(listed), False, limit)
        spelled = [replace(each, object=typed) for each in ranked for typed in listed[each.object]]
        return Scene(given, spelled[:limit], unread)

    def where(self, thing: str, limit: int = 20, among: Sequence[str] | None = None) -> Placements:
        """The places that a thing is in, and the things that it is on or in."""
        given = self.name(thing)
        if among is None:
            grounds = self._names.offered(self._names.prior.grounds)
            return Placements(given, self._ranking.where(given.object, grounds, True, limit))
        listed, unread = self._read(among)
        ranked = self._ranking.where(given.object, list(listed), False, limit)
        spelled = [replace(each, ground=typed) for each in ranked for typed in listed[each.ground]]
        return Placements(given, spelled[:limit], unread)

    def contents(self, ground: str, limit: int = 20) -> Placements:
        """What is on or in a place, a piece of furniture or a container."""
        given, things = self.name(ground), self._names.offered(self._names.prior.everyday)
        return Placements(given, self._ranking.contents(given.object, things, limit))

    def place(self, *objects: str, limit: int = 3) -> list[LikelyPlace]:
        """The places that a scene with these objects is likeliest to be in."""
        prior, things = self._names.prior, list({self.name(typed).object for typed in objects})
        places = [name for name in self._names.offered(prior.grounds) if prior.kinds.of(name) == "place"]
        scores = self._ranking.matrix(things, places, is_where=True).mean(axis=0).round(6).tolist()
        return heapq.nlargest(limit, map(LikelyPlace, places, scores), key=lambda each: each.score)

    def parts(self, whole: str, limit: int = 20) -> list[RankedPair]:
        """The pairs in which sentences mostly make the other object a part of this one."""
        name = self.name(whole).object
        rows = ((pair_key(name, other), own) for other, own in self._base.supported(name).items() if own.placings)
        stated = ((key, own, own.relations(*pair_names(key))[0]) for key, own in rows)
        parts = ((key, own) for key, own, best in stated if best.relation == "part_of" and best.subject != name)
        return heapq.nlargest(limit, self._ranking.pairs(parts), key=lambda pair: pair.score)

    def links(self, objects: Sequence[str]) -> list[RankedPair]:
        """The pairs among these objects that some sentence supports."""
        names = sorted(self._read(objects)[0])
        found = ((a, b, own) for at, a in enumerate(names) for b, own in self._base.totals(a, names[at + 1 :]).items())
        return list(self._ranking.pairs((pair_key(a, b), totals) for a, b, totals in found if totals.f3))

    def matrix(self, rows: Sequence[str], columns: Sequence[str] | None = None, where: bool = False) -> Matrix:
        """`near`'s score for every two names or, with `where`, that of the row's being on or in the column."""
        import numpy as np

        columns = rows if columns is None else columns
        sides = [self._read(rows)]
        sides.append(sides[0] if columns is rows else self._read(columns))
        scores = np.pad(self._ranking.matrix(list(sides[0][0]), list(sides[1][0]), where), (0, 1))
        places = []
        for typed_names, (listed, _) in zip((rows, columns), sides, strict=True):
            place_of = {typed: at for at, spellings in enumerate(listed.values()) for typed in spellings}
            places.append(np.array([place_of.get(typed, -1) for typed in typed_names], dtype=np.intp))
        return Matrix(scores[np.ix_(*places)], sides[0][1] | sides[1][1])

    def why(self, a: str, b: str) -> Explanation:
        """A pair's figures and evidence. If no sentence mentions both, there is only the prior."""
        base = self._base
        a, b = self._names.find(base, a), self._names.find(base, b)
        if a == b:
            raise NotFound(f"Both names mean {a!r}. Name two different objects.")
        (pair,) = self._ranking.pairs([(pair_key(a, b), base.totals(a, [b]).get(b, UNSEEN))])
        evidence = self._evidence.evidence(a, b) if self._evidence else []
        return Explanation(pair, base.sentences(pair.a), base.sentences(pair.b), evidence)

    def facts(self, limit: int = 20) -> list[RankedPair]:
        """The best facts, by score."""
        return heapq.nsmallest(limit, self.pairs(only_facts=True), key=lambda pair: (-pair.score, pair.a, pair.b))

    def pairs(self, only_facts: bool = False) -> Iterator[RankedPair]:
        """Every pair that shares a sentence, in alphabetical order."""
        return self._ranking.pairs(self._base.pairs(only_facts))

    def objects(self, prefix: str = "", limit: int = 20) -> list[ObjectCount]:
        """The most often mentioned objects whose names begin so."""
        counted = heapq.nsmallest(limit, self._base.objects(normal_form(prefix)), key=lambda entry: -entry[1])
        return [ObjectCount(*entry) for entry in counted]

    def search(self, line: str) -> Search:
        """Commas part names, and so do spaces between known ones: "knife fork plate"."""
        typed_names = [name for part in line.split(",") for name in self._names.split(self._base, part)]
        if len(typed_names) > MAX_SCENE_OBJECTS:
            raise NearKBError(f"A scene may have at most {MAX_SCENE_OBJECTS} objects, and this has {len(typed_names)}.")
        found = Search([], [])
        for typed in typed_names:
            try:
                found.given.append(self.name(typed))
            except NotFound as error:
                found.unread.append(Unread(typed, str(error), error.suggestions))
        return found

    def completions(self, prefix: str, limit: int = 8) -> list[str]:
        """Names and synonyms that begin so, those in the KB first."""
        in_kb = [each.object for each in self.objects(prefix, limit)]
        return list(dict.fromkeys([*in_kb, *self._names.completions(normal_form(prefix))]))[:limit]

    def name(self, typed: str) -> Naming:
        """The KB's name for what was typed."""
        name = self._names.find(self._base, typed)
        return Naming(typed, name, self._base.sentences(name), self._names.prior.kinds.of(name))

    def _read(self, typed_names: Sequence[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
        """Each name with the ways that it was typed, and the reason for each that could not be read."""
        if isinstance(typed_names, str):
            raise TypeError('Pass a list of names: ["kitchen", "garage"].')
        if len(typed_names) > MAX_LISTED_NAMES:
            raise NearKBError(f"A list may have {MAX_LISTED_NAMES:,} names, and this has {len(typed_names):,}.")
        listed: dict[str, list[str]] = {}
        unread: dict[str, str] = {}
        for typed in dict.fromkeys(typed_names):
            if name := self._names.readable(self._base, typed):
                listed.setdefault(name, []).append(typed)
            else:
                unread[typed] = str(self._names.refusal(self._base, typed, len(unread) < _EXPLAINED_NAMES))
        return listed, unread

    @cached_property
    def _ranking(self) -> "Ranking":
        from nearkb.kb.ranking import Ranking  # `objects` and `status` do without NumPy

        return Ranking(self._base, self._names.prior)
