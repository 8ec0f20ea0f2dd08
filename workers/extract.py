"""Text in; concepts, candidates and dead letters out."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, groupby, starmap, zip_longest

from aiokafka import ConsumerRecord, TopicPartition

from nearkb.cluster.admin import Admin
from nearkb.cluster.dead_letters import REPLAY_OF, dead_letter, first_sent_at
from nearkb.cluster.layout import compacted
from nearkb.cluster.outbox import Outbox
from nearkb.cluster.partitioning import partition_of
from nearkb.kb.duplicates import Rejections, counted_by_format_1
from nearkb.kb.manifest import format_row
from nearkb.kb.rows import Rows
from nearkb.models.extract import SKIP_REASONS, Extraction
from nearkb.models.loading import load_extractor, model_ids
from nearkb.schemas.documents import Document
from nearkb.schemas.errors import InputError, NearKBError
from nearkb.schemas.messages import Batch, Stamp, Withdrawal
from nearkb.schemas.settings import Mining
from nearkb.schemas.sizing import batched_by_size
from nearkb.sources.messages import FORGET_HEADER, MessageCodec
from nearkb.workers import metrics
from nearkb.workers.batches import encode_batch
from nearkb.workers.entries import Arrival, Entries
from nearkb.workers.reused_offsets import TextLog
from nearkb.workers.runtime.agent import Records, TableAgent
from nearkb.workers.runtime.faust_internals import Delivery, WorkerApp

# A compressed fetch can hold far more text than is worth having in memory at once.
_STEP_BYTES = 600_000
_VERIFY_SECONDS = 10
_EMPTY = "empty_message"


@dataclass
class _Step:
    """Records of one partition whose results are committed together."""

    source: TopicPartition
    origin: str
    records: list[ConsumerRecord]
    rejections: Rejections
    arrivals: dict[int, Arrival] = field(default_factory=dict)
    outbox: Outbox = field(default_factory=Outbox)


class ExtractAgent(TableAgent):
    stage = "extract"

    def __init__(self, app: WorkerApp, admin: Admin, mining: Mining) -> None:
        super().__init__(app, admin, mining)
        self._codec = MessageCodec(self.cluster)
        self._replacing = set(self.topics.texts) if mining.replace else compacted(admin, self.topics.texts)
        self._extract = load_extractor(mining)
        self._models = model_ids(mining)
        metrics.MODEL.info({"tagger": self._models.tagger, "vocabulary": self._models.vocabulary})
        for reason in (*SKIP_REASONS, _EMPTY):
            metrics.SKIPPED.labels(reason)

    async def take(self, partitions: list[TopicPartition]) -> None:
        await self._check_inputs()
        await super().take(partitions)
        for owned in self.owned.values():
            format_row(owned.store)  # refuses a table of a later format
        self._logs = {at: TextLog(at, self.topic_info[at.topic].id, owned) for at, owned in self.owned.items()}
        self._next_verifying = 0.0

    async def verify(self, delivery: Delivery) -> None:
        # Also while idle: a log that was cut and has grown back to the same length gives no record.
        is_due = time.monotonic() > self._next_verifying
        if sources := list(delivery.positions if is_due else delivery.records.keys() | delivery.out_of_range.keys()):
            await self._check_inputs()
            for source, end in (await asyncio.to_thread(self.admin.log_ends, sources)).items():
                await self._logs[source].verify(self.admin, end, delivery)
            if is_due:
                self._next_verifying = time.monotonic() + _VERIFY_SECONDS

    async def handle(self, records: Records) -> None:
        """The partitions take turns. Those with little text share a pass of the models, and commit side by side."""
        for turn in zip_longest(*starmap(self._steps, records.items())):
            for steps in batched_by_size(filter(None, turn), lambda step: sum(map(_size, step.records)), _STEP_BYTES):
                results = await asyncio.to_thread(self._run, steps)
                async with asyncio.TaskGroup() as group:
                    for step, result in zip(steps, results, strict=True):
                        group.create_task(self.owned[step.source].commit(*result))

    async def _check_inputs(self) -> None:
        """Offsets mean nothing in a topic that was made again, and Kafka need not say so."""
        for name, info in (await asyncio.to_thread(self.admin.describe, self.topics.texts)).items():
            if info != self.topic_info[name]:
                raise NearKBError(f"{name} was made again or given more partitions. Restart this worker.")

    def _steps(self, source: TopicPartition, fetched: list[ConsumerRecord]) -> Iterator[_Step]:
        log = self._logs[source]
        for origin, run in groupby(fetched, lambda record: log.origin(record.offset)):
            for records in batched_by_size(run, _size, _STEP_BYTES):
                yield _Step(source, origin, records, Rejections(self.owned[source].store, log.name))

    def _run(self, steps: list[_Step]) -> list[tuple[Rows, Outbox]]:
        numbers = count()
        unread: dict[int, Document] = {}
        for step in steps:
            own = step.arrivals = {
                next(numbers): each for record in step.records for each in self._arrivals(record, step)
            }
            located = ((number, each.offset, each.document) for number, each in own.items())
            old = counted_by_format_1(self.owned[step.source].store, step.origin, located)
            unread |= {number: each.document for number, each in own.items() if number not in old}
            metrics.DUPLICATES.labels(self.stage).inc(len(old))
        extraction = self._extract(unread)
        metrics.SENTENCES.labels(self.stage).inc(extraction.sentences)
        metrics.TOKENS.inc(extraction.tokens)
        for reason, skipped in extraction.skipped.items():
            metrics.SKIPPED.labels(reason).inc(skipped)
        return [self._results(step, extraction) for step in steps]

    def _results(self, step: _Step, extraction: Extraction) -> tuple[Rows, Outbox]:
        entries: Entries = []
        for number, arrival in step.arrivals.items():
            candidates, concepts = extraction.candidates.get(number, []), extraction.concepts.get(number)
            if events := arrival.extend(entries, candidates, concepts):
                self._send_concepts(arrival.document, events, step.outbox)
        metrics.WITHDRAWALS.inc(sum(isinstance(entry, Withdrawal) for entry in entries))
        parts = encode_batch(Batch(step.origin, self._models, entries, step.records[0].timestamp / 1000))
        step.outbox[self.topics.candidates, step.source.partition % self.width] += [(None, part, ()) for part in parts]
        rows = format_row(self.owned[step.source].store) | step.rejections.rows()
        return rows | self._logs[step.source].read_up_to(step.records[-1].offset + 1), step.outbox

    def _arrivals(self, record: ConsumerRecord, step: _Step) -> list[Arrival]:
        headers = {name: value or b"" for name, value in record.headers}
        original = headers.get(REPLAY_OF)
        if original and not step.rejections.redeem(original.decode("latin-1"), record.offset):
            metrics.DUPLICATES.labels(self.stage).inc()
            return []
        try:
            documents = self._codec.decode(
                record.key, record.value, headers, f"{record.topic}:{record.partition}:{record.offset}"
            )
        except InputError as error:
            partition = record.partition % self.topic_info[self.topics.dead_letter].partitions
            step.outbox[self.topics.dead_letter, partition].append(dead_letter(record, error))
            step.rejections.add(record.offset)
            metrics.DEAD_LETTERS.inc()
            return []
        if not any(each.withdraws or (each.text and not each.text.isspace()) for each in documents):
            metrics.SKIPPED.labels(_EMPTY).inc()

        sent_at, arrivals = first_sent_at(record, headers), []
        request = headers.get(FORGET_HEADER, b"")[:64].decode("latin-1") if record.value is None else ""
        for each in documents:
            # A file's passages must not seem older than its reading, whatever the broker's clock says.
            stamp = Stamp(record.topic, record.partition, max(sent_at, each.file.started_at if each.file else 0))
            replaces = record.topic in self._replacing
            arrivals.append(Arrival(each, step.origin, record.offset, stamp, replaces, bool(original), request))
        return arrivals

    def _send_concepts(self, document: Document, events: list[bytes], outbox: Outbox) -> None:
        """By the name that withdraws them, so that a withdrawal follows the events that it takes back."""
        name = document.names[0] if document.names else document.id
        partition = partition_of(name, self.topic_info[self.topics.concepts].partitions)
        outbox[self.topics.concepts, partition] += [(document.id.encode(), event, ()) for event in events]


def _size(record: ConsumerRecord) -> int:
    return len(record.value or b"")
