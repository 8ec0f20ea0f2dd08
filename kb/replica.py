"""A local store that is filled from the KB topics' records, so that one set of queries serves Kafka and folders."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from nearkb.kb.aggregate import PairChanges
from nearkb.kb.rows import EVIDENCE, OBJECTS, PAIRS, SIZE, Rows, RowSource, read_size
from nearkb.kb.totals import UNSEEN, Totals
from nearkb.schemas.events import PairEvent, decode_event
from nearkb.schemas.messages import CONFIDENCE_SCALE, PRIOR_SCALE, RELATEDNESS_SCALE
from nearkb.schemas.relations import placing_number
from nearkb.schemas.topics import Topics


class Change(NamedTuple):
    kind: Literal["fact", "retracted", "pair"]
    """Whether the pair became a fact, stopped being one, or neither."""
    record: bytes


def replicate(
    stored: RowSource, topics: Topics, topic: str, latest: Mapping[bytes, bytes]
) -> tuple[Rows, list[Change]]:
    """The rows for some records of one topic."""
    if topic == topics.objects:
        return OBJECTS.rows(
            {key.decode(): decode_event("objects", value).sentences or None for key, value in latest.items()}
        ), []
    records = {key.decode(): value for key, value in latest.items()}
    if topic == topics.evidence:
        return EVIDENCE.rows(
            {key: decode_event("evidence", value).evidence or None for key, value in records.items()}
        ), []

    pairs = {key: _totals(decode_event("pairs", value)) for key, value in records.items()}
    previous = PAIRS.read(stored, list(pairs))
    changes = []
    for key, totals in pairs.items():
        is_news = totals.is_fact != previous.get(key, UNSEEN).is_fact
        changes.append(Change("pair" if not is_news else "fact" if totals.is_fact else "retracted", records[key]))
    changed = PairChanges(pairs, previous)
    return changed.rows() | changed.index_rows() | SIZE.rows({"": changed.resized(read_size(stored))}), changes


def _totals(event: PairEvent) -> Totals:
    counts = event.f0, round(event.f1 * CONFIDENCE_SCALE), event.f3, round(event.relatedness * RELATEDNESS_SCALE)
    placings = {placing_number(each.relation, each.subject == event.b): each.sentences for each in event.relations}
    return Totals(*counts, event.fact, round(event.prior * PRIOR_SCALE), placings=placings)
