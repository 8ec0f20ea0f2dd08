"""What the prior learns from, as counts and graded labels over names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import combinations, permutations
from pathlib import Path
from typing import Literal

from nearkb.kb.lookup import Lookup
from nearkb.models.text.names import normal_form
from nearkb.schemas.events import pair_names
from nearkb.schemas.relations import placing_number
from nearkb.sources.tables import read_records
from nearkb.training import written_knowledge
from nearkb.training.assertions import Assertion
from nearkb.training.placed import placing_of
from nearkb.training.public_data import published

Pair = tuple[str, str]
Counts = Counter[Pair]
Way = Literal["on", "in", "either"]

# A pair's tenth sentence says less than its first.
_DAMPING = 0.75
_SCENES_WEIGHT = 10.0
_WAYS: dict[int | None, Way] = {placing_number("on"): "on", placing_number("in"): "in"}


@dataclass
class Labels:
    """How typical it is, from 0 to 1, for a thing to be on or in a ground."""

    weight: float
    is_complete: bool
    """Whether a ground that a thing's labels leave out is wrong for it."""
    grades: dict[Way, dict[Pair, float]] = field(default_factory=lambda: defaultdict(dict))


@dataclass
class PriorData:
    """Each source has its weight. `name` gives the one spelling of a name, or nothing for what is no object."""

    name: Callable[[str], str]
    together: list[tuple[float, Counts]] = field(default_factory=list)
    placed: list[tuple[float, Way, Counts]] = field(default_factory=list)
    labels: list[Labels] = field(default_factory=list)

    def add_scenes(self, scenes: Iterable[written_knowledge.Scene]) -> None:
        together: Counts = Counter()
        placed: Counts = Counter()
        for place, things in scenes:
            together.update(permutations({self.name(each) for each in (place, *things)}, 2))
            placed.update((self.name(thing), self.name(place)) for thing in things)
        self.together.append((_SCENES_WEIGHT, together))
        self.placed.append((0.5, "either", placed))

    def add_placements(self, placements: Iterable[written_knowledge.Placement]) -> None:
        labels, together = Labels(4.0, is_complete=True), Counts()
        for thing, places, on, inside, wholes in placements:
            lists: list[tuple[Way, list[str]]] = [("in", places), ("on", on), ("in", inside)]
            for way, grounds in lists:
                for rank, ground in enumerate(grounds):
                    # What is in a kitchen drawer is in a drawer.
                    for name, grade in (ground, 0.95 - 0.1 * rank), (ground.rpartition(" ")[2], 0.6 - 0.1 * rank):
                        pair = self.name(thing), self.name(name)
                        labels.grades[way][pair] = max(grade, labels.grades[way].get(pair, 0))
            together.update(
                _both_ways((self.name(thing), self.name(other)) for other in (*places, *on, *inside, *wholes))
            )
        self.labels.append(labels)
        self.together.append((1.0, together))

    def add_kb(self, base: Lookup, weight: float) -> None:
        together: dict[Pair, float] = {}
        placed: dict[Way, dict[Pair, float]] = {"on": {}, "in": {}}
        for key, totals in base.pairs():
            a, b = pair_names(key)
            if totals.f3:
                together[a, b] = together[b, a] = totals.f1**_DAMPING
            for relation, subject, count in ((e.relation, e.subject, e.sentences) for e in totals.relations(a, b)):
                if relation == "on" or relation == "in":
                    placed[relation][(a, b) if subject == a else (b, a)] = count**_DAMPING
        self.together.append((weight, Counter(together)))
        self.placed += [(weight / 4, way, Counter(counts)) for way, counts in placed.items()]

    def add_conceptnet(self, assertions: Iterable[Assertion]) -> None:
        located = [each for each in assertions if each.relation in ("AtLocation", "LocatedNear") and each.weight > 0]
        pairs = [(self.name(each.head), self.name(each.tail)) for each in located]
        self.together.append((0.5, Counter(_both_ways(pairs))))
        at = (pair for pair, each in zip(pairs, located, strict=True) if each.relation == "AtLocation")
        self.placed.append((0.5, "either", Counter(at)))

    def add_visual_genome(self, data: Path | None) -> None:
        together: Counts = Counter()
        placed: defaultdict[Way, Counts] = defaultdict(Counter)
        for row in read_records(published(data, "spatial/vg150_triples.tsv")):
            a, b, count = self.name(row["subject"]), self.name(row["object"]), int(row["train_count"])
            together.update({(a, b): count, (b, a): count})
            if way := _WAYS.get(placing_of(row["predicate"])):
                placed[way][a, b] += count
        self.together.append((0.15, _damped(together)))
        self.placed += [(0.05, way, _damped(counts)) for way, counts in placed.items()]

    def add_virtualhome(self, data: Path | None) -> None:
        rows = read_records(published(data, "spatial/virtualhome_placements.tsv"))
        for way in _WAYS.values():
            pairs = (
                (self.name(row["object"]), self.name(row["destination"])) for row in rows if row["relation"] == way
            )
            self.placed.append((0.15, way, Counter(pairs)))

    def add_housekeep(self, data: Path | None, held_out: Container[str] = ()) -> None:
        """Ten people voted on each place. Its names are kept, whether or not the vocabulary has them."""

        def name(given: str) -> str:
            return self.name(given) or normal_form(given)

        labels = Labels(0.3, is_complete=False)
        for row in read_records(published(data, "spatial/housekeep_rooms.tsv")):
            if row["object"] not in held_out:
                grade = int(row["best_votes"]) / 10
                labels.grades["in"][name(row["object"]), name(row["room"])] = grade**3
        receptacles = Labels(0.1, is_complete=False)
        for row in read_records(published(data, "spatial/housekeep_receptacles.tsv.xz")):
            if row["object"] not in held_out:
                pair, grades = (name(row["object"]), name(row["receptacle"])), receptacles.grades["either"]
                grades[pair] = max((int(row["votes_correct"]) / 10) ** 3, grades.get(pair, 0))
        self.labels += [labels, receptacles]


def companions(data: PriorData) -> set[Pair]:
    """The pairs that the written scenes put together more than once."""
    scenes = ({data.name(each) for each in things} for _, things in written_knowledge.scenes())
    counts = Counter(pair for names in scenes for pair in combinations(sorted(names), 2))
    return {pair for pair, count in counts.items() if count > 1}


def _both_ways(pairs: Iterable[Pair]) -> list[Pair]:
    return [each for a, b in pairs for each in ((a, b), (b, a))]


def _damped(counts: Counts) -> Counts:
    return Counter({pair: count**_DAMPING for pair, count in counts.items()})
