"""Copies the KB topics into a local store, so that one set of queries serves Kafka and folders."""

import asyncio
from collections.abc import Collection

import msgspec
from aiokafka import TopicPartition

from nearkb.kb.rows import EVIDENCE, OBJECTS, PAIRS, Rows
from nearkb.kb.store import Store
from nearkb.kb.totals import Totals
from nearkb.schemas.events import EvidenceEvent, ObjectEvent, PairEvent
from nearkb.schemas.messages import CONFIDENCE_SCALE, RELATEDNESS_SCALE
from nearkb.workers.admin import Admin
from nearkb.workers.reading import read_to_end

_decode_pair = msgspec.json.Decoder(PairEvent).decode
_decode_object = msgspec.json.Decoder(ObjectEvent).decode
_decode_evidence = msgspec.json.Decoder(EvidenceEvent).decode


def copy_kb(admin: Admin, store: Store, about: Collection[str] = (), with_evidence: bool = False) -> None:
    """With `about`, leave out the pairs that hold none of those objects."""
    topics = admin.topics
    partitions = admin.partitions(topics.pairs, topics.objects, *[topics.evidence] * with_evidence)
    wanted = {name.encode() for name in about}

    def rows(topic: str, latest: dict[bytes, bytes]) -> Rows:
        if topic == topics.objects:
            return OBJECTS.rows({key.decode(): _decode_object(value).sentences for key, value in latest.items()})
        values = {k.decode(): value for k, value in latest.items() if not wanted or wanted.intersection(k.split(b"|"))}
        if topic == topics.evidence:
            return EVIDENCE.rows({key: _decode_evidence(value).evidence for key, value in values.items()})
        return PAIRS.rows({key: _totals(_decode_pair(value)) for key, value in values.items()})

    async def copy() -> None:
        async for records, _ in read_to_end(admin.cluster, {TopicPartition(*partition): 0 for partition in partitions}):
            store.write(rows(records[0].topic, {record.key: record.value for record in records if record.value}))

    asyncio.run(copy())


def _totals(event: PairEvent) -> Totals:
    relatedness = round(event.relatedness * RELATEDNESS_SCALE)
    return Totals(event.f0, round(event.f1 * CONFIDENCE_SCALE), event.f3, relatedness, event.fact)
