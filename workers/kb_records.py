"""The records of the four KB topics. What is gone is told as zeros, since only the facts topic has tombstones."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import cast

import msgspec

from nearkb.cluster.outbox import Outbox
from nearkb.kb.aggregate import Update
from nearkb.kb.rows import EVIDENCE, OBJECTS, PAIRS, RowSource
from nearkb.kb.totals import UNSEEN, Totals
from nearkb.schemas.events import Evidence, EvidenceEvent, ObjectEvent, PairEvent, pair_names
from nearkb.schemas.topics import Topics

_encode = msgspec.json.Encoder().encode


class KbRecords:
    """Fills an outbox for one partition."""

    def __init__(self, topics: Topics, partition: int) -> None:
        self.outbox, self._places = Outbox(), [(topic, partition) for topic in topics.kb]
        self._pairs, self._facts, self._objects, self._evidence = (self.outbox[place] for place in self._places)

    def add_update(self, update: Update, model: str) -> None:
        self._add_pairs(update.changes.pairs, update.changes.retracted, update.size.version, model)
        self._add_objects(update.objects)
        self.add_evidence(update.evidence())

    def add_as_stored(
        self, keys: Mapping[tuple[str, int], set[str]], stored: RowSource, version: int, model: str
    ) -> None:
        """The present state of some keys, which are given by topic and partition."""
        pairs, facts, objects, quoted = (sorted(keys.get(place, ())) for place in self._places)
        totals = dict.fromkeys(pairs + facts, UNSEEN) | PAIRS.read(stored, pairs + facts)
        self._add_pairs(totals, [key for key in facts if not totals[key].is_fact], version, model)
        self._add_objects(dict.fromkeys(objects, 0) | OBJECTS.read(stored, objects))
        evidence = EVIDENCE.read(stored, quoted)
        self.add_evidence((key, evidence.get(key, [])) for key in quoted)

    def add_evidence(self, evidence: Iterable[tuple[str, list[Evidence]]]) -> None:
        self._evidence += [(key.encode(), _encode(EvidenceEvent(*pair_names(key), own)), ()) for key, own in evidence]

    def _add_objects(self, counts: Mapping[str, int]) -> None:
        self._objects += [(name.encode(), _encode(ObjectEvent(name, count)), ()) for name, count in counts.items()]

    def _add_pairs(self, pairs: Mapping[str, Totals], retracted: Iterable[str], version: int, model: str) -> None:
        # Formatted once, and not for each record.
        now = cast(datetime, msgspec.Raw(_encode(datetime.now(UTC))))
        for key, totals in pairs.items():
            figures = totals.f0, totals.f1, totals.f2, totals.f3, totals.f4, totals.relatedness
            (a, b), state = pair_names(key), (totals.is_fact, version, model, now)
            event = PairEvent(a, b, *figures, *state, prior=totals.prior, relations=totals.relations(a, b))
            self._pairs.append((key.encode(), _encode(event), ()))
            if totals.is_fact:
                self._facts.append(self._pairs[-1])
        self._facts += [(key.encode(), None, ()) for key in retracted]
