"""All that touches Faust's private parts, and its consumer's. tests/workers/runtime/test_faust_internals.py pins them.

Faust keeps group membership, agents and the RocksDB store. Three parts of it are replaced:

- Its fetch loop, which drops and re-reads buffered messages around a rebalance and acknowledges
  those that failed. Here an agent gets one batch at a time, and the offsets are committed when it is done.
- Its table recovery, which cannot find the end of a changelog that was written in transactions.
- Its table writes, which reach RocksDB before the changelog. See `ownership`.
"""

import asyncio
import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import faust
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from faust.app.base import BootStrategy
from faust.stores.rocksdb import RocksDBOptions
from faust.tables.manager import TableManager
from faust.transport.drivers import aiokafka as driver

from nearkb.cluster.aiokafka_clients import Consumer
from nearkb.kb.rocksdb_folder import explained, with_memory_filter
from nearkb.kb.rows import Rows
from nearkb.kb.store import Database
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Cluster, Service

logger = logging.getLogger(__name__)

_IDLE_POLL_SECONDS = 0.25
# Records are unpacked before their size is known.
_POLL_RECORDS = 200
_WRITTEN_AT_KEY = b"__written_at__"
_ROCKSDB_OPTIONS: dict[str, Any] = {"block_cache_size": 2**24, "write_buffer_size": 2**24, "bloom_filter_size": 10}


@dataclass
class Delivery:
    """All that was fetched since the last delivery. The agent calls `acknowledge` when it is safely handled."""

    assignment: Any
    """aiokafka makes a new one at each rebalance, and then reads on from the committed offsets."""
    records: dict[TopicPartition, list[ConsumerRecord]]
    positions: dict[TopicPartition, int]
    lag: dict[TopicPartition, int]
    out_of_range: dict[TopicPartition, int] = field(default_factory=dict)
    """Positions that their partitions do not hold."""
    seeks: dict[TopicPartition, int] = field(default_factory=dict)
    handled: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def partitions(self) -> list[TopicPartition]:
        return sorted(self.assignment.tps)

    @property
    def is_current(self) -> bool:
        return bool(self.assignment.active)

    def start(self, partition: TopicPartition) -> int:
        return int(self.records[partition][0].offset) if partition in self.records else self.positions[partition]

    def rewind(self, partition: TopicPartition, offset: int) -> None:
        """Drop what was fetched from a partition, and have it read again from there."""
        self.records.pop(partition, None)
        self.out_of_range.pop(partition, None)
        self.positions[partition] = self.seeks[partition] = offset

    def acknowledge(self) -> None:
        self.handled.set()


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    app: "WorkerApp"

    def _create_worker_consumer(self, transport: Any) -> Consumer:
        # Faust offers read_committed only together with its own exactly_once.
        service = self.app.running
        return Consumer(
            self.app.cluster,
            group_id=self.app.conf.id,
            enable_auto_commit=False,
            auto_offset_reset="earliest" if service.skip_lost_input else "none",
            session_timeout_ms=service.session_timeout * 1000,
            heartbeat_interval_ms=min(1000, service.session_timeout * 250),
        )

    async def fetch(self) -> Delivery | None:
        """Gather records until there are enough, or the first has waited long enough."""
        consumer, service = cast(Consumer, self._ensure_consumer()), self.app.running
        subscription = consumer._subscription.subscription
        assignment = subscription and subscription.assignment
        if assignment is None or not assignment.active:
            consumer.raise_group_error()
            await asyncio.sleep(0.02)
            return None
        records: dict[TopicPartition, list[ConsumerRecord]] = {}
        out_of_range: dict[TopicPartition, int] = {}
        size, deadline = 0, time.monotonic() + _IDLE_POLL_SECONDS
        while size < service.batch_bytes and (wait := deadline - time.monotonic()) > 0:
            try:
                fetched = await self._poll(consumer, wait)
            except OffsetOutOfRangeError as error:
                out_of_range = dict(error.args[0])
                break
            if not assignment.active:
                # These records, if any, belong to the new assignment, which must not lose them.
                for partition, new in fetched.items():
                    consumer.seek(partition, new[0].offset)
                return None
            if fetched and not records:
                deadline = time.monotonic() + service.batch_wait_ms / 1000
            for partition, new in fetched.items():
                records.setdefault(partition, []).extend(new)
                size += sum([len(record.value or b"") + 100 for record in new])
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        positions = {partition: state.position for partition, state in states.items() if state.has_valid_position}
        lag = {p: max(0, (states[p].highwater or 0) - position) for p, position in positions.items()}
        return Delivery(assignment, records, positions, lag, out_of_range)

    async def _poll(self, consumer: Consumer, wait: float) -> dict[TopicPartition, list[ConsumerRecord]]:
        try:
            return dict(await consumer.getmany(timeout_ms=wait * 1000, max_records=_POLL_RECORDS))
        except NoOffsetForPartitionError as error:
            await consumer.seek_to_beginning(error.args[0])
            return {}
        except UnicodeDecodeError as error:
            raise NearKBError(
                "An input message has a header whose name is not UTF-8, so it cannot be fetched. Move the group "
                f"{self.app.conf.id} past it with `kafka-consumer-groups.sh --reset-offsets`."
            ) from error

    async def seek_back(self, delivery: Delivery) -> None:
        for partition, offset in delivery.seeks.items() if delivery.is_current else ():
            self._ensure_consumer().seek(partition, offset)

    async def commit_positions(self, delivery: Delivery) -> bool:
        try:
            if delivery.is_current:
                await self._ensure_consumer().commit(delivery.positions)
                return True
        except (KafkaError, IllegalStateError) as error:
            logger.warning("Offsets were not committed, so their messages may be replayed: %r", error)
        return False


class _Consumer(driver.Consumer):
    app: "WorkerApp"
    _thread: _ConsumerThread

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def verify_event_path(self, now: float, tp: Any) -> None:
        """Faust's stall warnings watch the acknowledgements that are not used here."""

    async def deliver(self, stopping: asyncio.Event) -> None:
        thread = self._thread
        committed = None
        while not stopping.is_set():
            delivery = await thread.call_thread(thread.fetch)
            if delivery is None:
                continue
            (channel,) = set().union(*cast(Any, self.app.topics)._topic_name_index.values())
            await channel.put(delivery)
            await delivery.handled.wait()
            if delivery.seeks:
                await thread.call_thread(thread.seek_back, delivery)
            state = delivery.assignment, delivery.positions
            if (
                delivery.positions
                and state != committed
                and await thread.call_thread(thread.commit_positions, delivery)
            ):
                committed = state


class _Tables(TableManager):
    async def on_start(self) -> None:
        self._tables_registered.set()

    async def on_stop(self) -> None:
        for table in self.values():
            await table.data.stop()


class _Options(RocksDBOptions):
    def as_options(self) -> Any:
        return with_memory_filter(super().as_options())


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class WorkerApp(faust.App):
    BootStrategy = _Boot

    def __init__(self, group: str, cluster: Cluster, service: Service, data: Path) -> None:
        self.cluster, self.running = cluster, service  # Faust has its own `service`
        super().__init__(
            group,
            broker="kafka://unused",  # the consumer connects by `cluster`
            datadir=data,
            tabledir=data.resolve() / "tables",
            store="rocksdb://",
            topic_disable_leader=True,
            topic_allow_declare=False,
            stream_wait_empty=False,
            TableManager=_Tables,
        )

    async def deliver(self, stopping: asyncio.Event) -> None:
        """Feed the agent until `stopping` is set and the batch in hand is done."""
        self.flow_control.resume()
        await cast(_Consumer, self.consumer).deliver(stopping)

    def table(self, changelog: str, changelog_id: str) -> "LocalTable":
        """A Faust table. The id in its name keeps a new changelog from old files."""
        topic = self.topic(changelog, value_serializer="raw", key_serializer="raw")
        table = self.Table(changelog_id, changelog_topic=topic)
        cast(Any, table.data).rocksdb_options = _Options(**_ROCKSDB_OPTIONS)
        return LocalTable(table.data)

    def _new_consumer(self) -> _Consumer:
        async def on_rebalance(*arguments: object) -> None:
            """Agents learn of a rebalance from their next delivery."""

        return _Consumer(
            self.transport,
            callback=self.topics.on_message,
            on_partitions_revoked=on_rebalance,
            on_partitions_assigned=on_rebalance,
            beacon=self.beacon,
            loop=self.loop,
        )


class LocalTable:
    def __init__(self, store: Any) -> None:
        self._store = store

    def partition(self, number: int) -> "TablePartition":
        return TablePartition(self._store, number)

    def is_on_disk(self, number: int) -> bool:
        return bool(self._store.partition_path(number).exists())


class TablePartition(Database):
    """One partition of a Faust table's RocksDB store."""

    def __init__(self, store: Any, partition: int) -> None:
        with explained(path := store.partition_path(partition)):
            super().__init__(store._db_for_partition(partition), path)
        self._offset_key: bytes = store.offset_key
        # The changelog is the write-ahead log: a crash loses the latest rows together with their offset.
        self._write_options.disable_wal = True

    @property
    def changelog_end(self) -> int:
        """The changelog offset from which this store has yet to read."""
        return int(self.get([self._offset_key])[0] or -1) + 1

    @property
    def idle_seconds(self) -> float:
        """Since the store was last written. Release 0.1 did not say."""
        return time.time() - int(self.get([_WRITTEN_AT_KEY])[0] or 0)

    def apply(self, rows: Rows, changelog_end: int) -> None:
        """Store rows that the changelog holds for certain, together with how far it has been read."""
        self.write(rows | {self._offset_key: b"%d" % (changelog_end - 1), _WRITTEN_AT_KEY: b"%d" % time.time()})
