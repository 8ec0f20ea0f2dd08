"""Scored pieces and withdrawals in; table rows and the four KB topics out, in one transaction a partition."""

import asyncio
import logging
import time
from collections.abc import Iterator

import msgspec
from aiokafka import ConsumerRecord, TopicPartition
from msgspec.structs import replace

from nearkb.cluster.admin import Admin
from nearkb.cluster.layout import bound_erasure
from nearkb.cluster.outbox import Outbox, Record
from nearkb.cluster.rolled_back import rolled_back_keys
from nearkb.kb.aggregate import Entry, aggregate
from nearkb.kb.duplicates import unapplied
from nearkb.kb.manifest import admit, read_manifest
from nearkb.kb.migration import migration_steps
from nearkb.kb.rows import EVIDENCE, SIZE, RowSource, Size, read_size
from nearkb.schemas.messages import Receipt, Withdrawal
from nearkb.schemas.settings import Mining
from nearkb.schemas.sizing import batched_by_size
from nearkb.workers import metrics
from nearkb.workers.batches import decode_scores
from nearkb.workers.foreign_records import own_messages
from nearkb.workers.kb_records import KbRecords
from nearkb.workers.runtime.agent import Records, TableAgent
from nearkb.workers.runtime.faust_internals import WorkerApp

logger = logging.getLogger(__name__)

_RECEIPT_CHARS = 100_000
_encode = msgspec.json.Encoder().encode


class AggregateAgent(TableAgent):
    stage = "aggregate"

    def __init__(self, app: WorkerApp, admin: Admin, mining: Mining) -> None:
        super().__init__(app, admin, mining)
        self._mining = mining
        bound_erasure(admin)

    async def take(self, partitions: list[TopicPartition]) -> None:
        metrics.PAIRS.clear()
        metrics.FACTS.clear()
        await super().take(partitions)
        for (_, partition), owned in self.owned.items():
            # Through the changelog, or a restore would undo it.
            for rows in migration_steps(owned.store):
                await owned.commit(rows, Outbox())
                metrics.LAST_PROGRESS.set_to_current_time()
            _report_size(partition, read_size(owned.store))
        if self.owned:
            await self._correct_rolled_back()

    async def handle(self, records: Records) -> None:
        async with asyncio.TaskGroup() as group:
            for source, fetched in records.items():
                group.create_task(self._count(source, fetched))

    async def tend(self) -> None:
        """Get withdrawn text off the disks, this worker's and Kafka's, even while no new text comes."""
        for (_, partition), owned in self.owned.items():
            size = read_size(owned.store)
            if key := size.last_withdrawn_pair:
                # Kafka closes a segment, and so can compact it, only when another record arrives.
                records = KbRecords(self.topics, partition)
                records.add_evidence([(key, EVIDENCE.read(owned.store, [key]).get(key, []))])
                await owned.commit(SIZE.rows({"": size}), records.outbox)
                await asyncio.to_thread(owned.store.purge, EVIDENCE)
        for table in self.tables_of_others():
            await asyncio.to_thread(table.clear)

    async def _count(self, source: TopicPartition, records: list[ConsumerRecord]) -> None:
        owned, partition = self.owned[source], source.partition
        with own_messages(records, decode_scores) as messages:
            batches = list(map(decode_scores, messages))
        entries, rows = unapplied(owned.store, batches)
        metrics.DUPLICATES.labels(self.stage).inc(sum(len(batch.entries) for batch in batches) - len(entries))
        if not entries:
            return

        models = list(dict.fromkeys(batch.models for batch in batches))
        rows |= admit(owned.store, models, self._mining)
        update = aggregate(owned.store, entries, self._mining)
        (output := KbRecords(self.topics, partition)).add_update(update, str(models[-1]))
        output.outbox[self.topics.receipts, 0] += _receipt_records(update.receipts, owned.store)
        await owned.commit(rows | update.rows, output.outbox)

        metrics.SENTENCES.labels(self.stage).inc(update.counted)
        metrics.REPEATED_SENTENCES.inc(update.repeats)
        metrics.WITHDRAWN_SENTENCES.inc(sum(receipt.sentences for receipt in update.receipts))
        _report_spared(entries, update.receipts)
        _report_size(partition, update.size)
        for batch in batches:
            metrics.LATENCY.observe(time.time() - batch.received_at)

    async def _correct_rolled_back(self) -> None:
        """The replay need not write a rolled-back key again: a withdrawal in the same batch may cancel its change."""
        numbers = {source.partition for source in self.owned}
        partitions = await asyncio.to_thread(self.admin.partitions, *self.topics.kb)
        outputs = [at for at in partitions if at.partition in numbers]
        keys = await rolled_back_keys(self.cluster, await asyncio.to_thread(self.admin.offsets, outputs))
        for (_, partition), owned in self.owned.items():
            if any(number == partition for _, number in keys):
                size, manifest = read_size(owned.store), read_manifest(owned.store)
                size.version += 1
                model = str([manifest.models, *manifest.later_models][-1]) if manifest else ""
                (records := KbRecords(self.topics, partition)).add_as_stored(keys, owned.store, size.version, model)
                await owned.commit(SIZE.rows({"": size}), records.outbox)


def _receipt_records(receipts: list[Receipt], stored: RowSource) -> Iterator[Record]:
    if asked := [receipt for receipt in receipts if receipt.request]:
        has_old_counts = bool((manifest := read_manifest(stored)) and manifest.has_old_counts)
        for receipt in (each for each in asked if each.is_known or each.files or has_old_counts):
            yield None, _encode(replace(receipt, files=[], has_old_counts=has_old_counts)), ()
            for files in batched_by_size(receipt.files, len, _RECEIPT_CHARS):
                yield None, _encode(Receipt(receipt.request, receipt.name, files=files)), ()


def _report_spared(entries: list[Entry], receipts: list[Receipt]) -> None:
    """It is right when the key was sent again, and wrong when a sender's clock is. Only an operator can tell."""
    withdrawals = (entry for entry in entries if isinstance(entry, Withdrawal))
    # A replacement that comes late has simply been replaced itself.
    tombstones = [w for w, receipt in zip(withdrawals, receipts, strict=True) if receipt.spared and w.before[1] < 0]
    if tombstones:
        metrics.SPARED.inc(len(tombstones))
        logger.warning(
            "The tombstone at offset %d of %s, partition %d, left text of its key in another partition, since that "
            "has a later timestamp. `nearkb forget --id` withdraws a key whatever the timestamps.",
            tombstones[0].position[0],
            tombstones[0].topic,
            tombstones[0].partition,
        )


def _report_size(partition: int, size: Size) -> None:
    metrics.PAIRS.labels(partition).set(size.pairs)
    metrics.FACTS.labels(partition).set(size.facts)
