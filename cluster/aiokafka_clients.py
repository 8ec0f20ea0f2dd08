"""aiokafka's consumer and producer, with the faults of release 0.14 mended through its private parts."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import IllegalOperation, KafkaConnectionError
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.producer.transaction_manager import TransactionState
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import DefaultRecordBatch

from nearkb.cluster.oauth import async_options
from nearkb.schemas.limits import MAX_MESSAGE_BYTES
from nearkb.schemas.settings import Cluster

_STOP_SECONDS = 3
_live_brokers: dict[Cluster, list[str]] = {}


class Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    """It creates no topic, and by default reads only what is committed."""

    def __init__(self, cluster: Cluster, **options: Any) -> None:
        super().__init__(**async_options(cluster), **{"isolation_level": "read_committed"} | options)
        _mend(self._client, cluster)

    async def start(self) -> None:
        try:
            await super().start()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        # It lets out the cancellation of a fetch that was waiting to retry, which would end the caller's task too.
        await asyncio.gather(super().stop(), return_exceptions=True)
        await self._client.close()

    def raise_group_error(self) -> None:
        """Until this is called, a consumer that could not join its group waits without a word."""
        self._coordinator.check_errors()


class Producer(AIOKafkaProducer):  # type: ignore[misc]
    """It is idempotent, and creates no topic."""

    def __init__(self, cluster: Cluster, transactional_id: str | None) -> None:
        super().__init__(
            **async_options(cluster), enable_idempotence=True, transactional_id=transactional_id, retry_backoff_ms=20
        )
        _mend(self.client, cluster)
        self._is_transactional = transactional_id is not None
        self._compressed = cluster.topics.candidates, cluster.topics.scores

    def batch_for(self, topic: str) -> BatchBuilder:
        """Subscribers need no codec, since only the internal topics are compressed."""
        codec = DefaultRecordBatch.CODEC_LZ4 if topic in self._compressed else DefaultRecordBatch.CODEC_NONE
        return BatchBuilder(MAX_MESSAGE_BYTES, codec, is_transactional=self._is_transactional)

    async def begin_transaction(self) -> None:
        with self._raising_the_cause():
            await super().begin_transaction()

    async def send_batch(self, batch: BatchBuilder, topic: str, *, partition: int) -> Any:
        with self._raising_the_cause():
            return await super().send_batch(batch, topic, partition=partition)

    async def commit_transaction(self) -> None:
        with self._raising_the_cause():
            await super().commit_transaction()

    @contextmanager
    def _raising_the_cause(self) -> Iterator[None]:
        """Once it has been fenced, aiokafka takes any further call for a mistake of the caller's."""
        try:
            yield
        except (IllegalOperation, AssertionError):
            if self._txn_manager.state in (TransactionState.ABORTABLE_ERROR, TransactionState.FATAL_ERROR):
                self._txn_manager._transaction_waiter.result()
            raise

    async def stop(self) -> None:
        """What a failed producer still holds will be derived again from input that was not committed."""
        with suppress(Exception):
            await asyncio.wait_for(super().stop(), _STOP_SECONDS)
        # Left alone, it would go on trying to send.
        if self._sender.sender_task:
            self._sender.sender_task.cancel()
        with suppress(Exception):
            await asyncio.wait_for(self.client.close(), _STOP_SECONDS)


def _mend(client: Any, cluster: Cluster) -> None:
    _guard_connections(client)
    _start_from_live_brokers(client, cluster)


def _guard_connections(client: Any) -> None:
    """aiokafka opens one connection at a time, so a frozen broker would keep it from all the others."""
    get_connection, locks = client._get_conn, defaultdict[object, asyncio.Lock](asyncio.Lock)
    client._get_conn_lock_value = nullcontext()

    async def get_guarded_connection(broker: object, **options: Any) -> Any:
        async with locks[broker]:
            if connection := await get_connection(broker, **options):
                connection.send = partial(_send_creating_no_topics, connection)
            return connection

    client._get_conn = get_guarded_connection


def _send_creating_no_topics(connection: Any, request: Any, **options: Any) -> Any:
    """aiokafka has no setting for it, and each of its requests for metadata lets the broker make the topics."""
    if isinstance(request, MetadataRequest):
        request._allow_auto_topic_creation = False
    return type(connection).send(connection, request, **options)


def _start_from_live_brokers(client: Any, cluster: Cluster) -> None:
    """A frozen broker stays in --brokers, and would cost each new client a timeout. Kafka's own list drops it."""
    bootstrap, configured = client.bootstrap, client._bootstrap_servers

    def remember(metadata: Any) -> None:
        hosts = [(f"[{each.host}]" if ":" in each.host else each.host, each.port) for each in metadata.brokers()]
        _live_brokers[cluster] = [f"{host}:{port}" for host, port in hosts]

    async def bootstrap_from_live() -> None:
        if len(configured) > 1 and cluster in _live_brokers:
            client._bootstrap_servers = _live_brokers[cluster]
            with suppress(KafkaConnectionError):
                await bootstrap()
                return
            client._bootstrap_servers = configured
        await bootstrap()

    client.cluster.add_listener(remember)
    client.bootstrap = bootstrap_from_live


def _contains_abort_marker(_: object, batch: Any) -> bool:
    """Kafka's cleaner can leave a control batch empty. Java's client passes over it, and aiokafka's raises."""
    marker = next(batch, None)
    return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER


PartitionRecords._contains_abort_marker = _contains_abort_marker
