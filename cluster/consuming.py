"""Reads topic partitions with aiokafka, without a consumer group."""

import asyncio
import logging
import sys
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from threading import Thread
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError, KafkaTimeoutError, RequestTimedOutError

from nearkb.cluster.admin import Offsets, connect, kafka_failure
from nearkb.cluster.aiokafka_clients import Consumer
from nearkb.cluster.connection import PATIENCE_SECONDS, STALE_SECONDS, Unreachable
from nearkb.cluster.transactions import check_not_stuck
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Cluster

logger = logging.getLogger(__name__)

_CHECK_SECONDS = 20


class DataLoss(NearKBError):
    """A partition ends before a position that was once read."""


class Reader:
    def __init__(self, consumer: Consumer, ends: dict[TopicPartition, int]) -> None:
        self._consumer, self._ends = consumer, ends

    async def poll(self, max_records: int | None = None) -> list[list[ConsumerRecord]]:
        """Committed records, each list from one partition. It waits only a moment for any."""
        return list((await self._consumer.getmany(timeout_ms=50, max_records=max_records)).values())

    async def remaining(self) -> int:
        """Offsets up to where the partitions ended at the start. Transaction markers count, and yield no record."""
        return sum([max(0, end - await self._consumer.position(partition)) for partition, end in self._ends.items()])


@asynccontextmanager
async def reading(
    cluster: Cluster, starts: Mapping[Any, int], ends: Offsets | None = None, **options: Any
) -> AsyncIterator[Reader]:
    """`starts` is keyed by either Kafka client's `TopicPartition`. Without `ends`, the leaders are asked for them."""
    starts = {TopicPartition(*partition): start for partition, start in starts.items()}
    async with Consumer(cluster, auto_offset_reset="earliest", fetch_max_wait_ms=50, **options) as consumer:
        consumer.assign(list(starts))
        ends = ends or await ends_from(consumer, starts)
        for partition, start in starts.items():
            consumer.seek(partition, start)
        yield Reader(consumer, ends)


async def ends_from(consumer: Consumer, starts: Offsets) -> Offsets:
    """Where the partitions end, which cannot be before a position that was once read."""
    began = time.monotonic()
    while True:
        try:
            ends: Offsets = await consumer.end_offsets(list(starts))
        except KafkaTimeoutError:  # after one request's time, which a frozen broker takes up
            if time.monotonic() > began + PATIENCE_SECONDS:
                raise
            continue
        if (short := next((at for at, start in starts.items() if start > ends[at]), None)) is None:
            return ends
        if time.monotonic() > began + STALE_SECONDS:
            raise DataLoss(
                f"Partition {short.partition} of {short.topic} ends at {ends[short]}, but this worker has seen it "
                f"reach {starts[short]}: Kafka has lost data. Rebuild with `nearkb reset`, or accept the loss by "
                "deleting the worker's --data folder."
            )
        await asyncio.sleep(0.2)


async def read(
    cluster: Cluster, starts: Mapping[Any, int], for_ever: bool = False, ends: Offsets | None = None, **options: Any
) -> AsyncGenerator[tuple[list[list[ConsumerRecord]], int], None]:
    """Each poll's records, by partition, with the offsets still to read. It stops at the present end."""
    async with reading(cluster, starts, ends, **options) as reader:
        least, deadline = None, 0.0
        while (remaining := await reader.remaining()) or for_ever:
            if remaining != least:
                least, deadline = remaining, time.monotonic() + PATIENCE_SECONDS
            elif not for_ever and time.monotonic() > deadline:
                raise RequestTimedOutError(f"No record came for {PATIENCE_SECONDS} s")
            yield await reader.poll(), remaining


def read_blocking(
    cluster: Cluster, starts: Mapping[Any, int], for_ever: bool = False
) -> Iterator[list[ConsumerRecord]]:
    """One partition's records at a time, or with `for_ever` none while there are none.

    The reading has its own thread, since the caller's may run an event loop.
    """
    loop, polls = asyncio.new_event_loop(), read(cluster, starts, for_ever)
    (thread := Thread(target=loop.run_forever, daemon=True)).start()
    turn = asyncio.Lock()  # after a Ctrl-C, a poll is still running

    def call(step: Callable[[], Awaitable[Any]]) -> Any:
        async def in_turn() -> Any:
            async with turn:
                return await step()

        return asyncio.run_coroutine_threadsafe(in_turn(), loop).result()

    try:
        while polled := call(lambda: anext(polls, None)):
            yield from polled[0] or [[]] * for_ever
    except KafkaError as error:
        raise kafka_failure(cluster, error) from error
    finally:
        if not sys.is_finalizing():  # by then the thread has been stopped
            call(polls.aclose)
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


def records_since(cluster: Cluster, starts: Mapping[Any, int]) -> Iterator[ConsumerRecord]:
    for records in read_blocking(cluster, starts):
        yield from records


def follow(cluster: Cluster, public_topic: str, from_beginning: bool) -> Iterator[ConsumerRecord]:
    """Where to begin is settled before this returns, so nothing sent afterwards is missed."""
    topic = getattr(cluster.topics, public_topic)
    with connect(cluster) as admin:
        check_not_stuck(admin, topic)
        topic_id = admin.require(topic)[topic].id
        starts = admin.offsets(admin.partitions(topic), "EARLIEST" if from_beginning else "LATEST", committed=True)
    return _following(cluster, topic, topic_id, starts)


def _following(cluster: Cluster, topic: str, topic_id: str, starts: Offsets) -> Iterator[ConsumerRecord]:
    """It outlasts a lost broker, and raises if no more can ever come."""
    next_check, is_away = time.monotonic() + _CHECK_SECONDS, False
    for records in read_blocking(cluster, starts, for_ever=True):
        yield from records
        if time.monotonic() > next_check:
            try:
                _check_followed(cluster, topic, topic_id)
                is_away = False
            except Unreachable as error:
                if not is_away:
                    logger.warning("Waiting for Kafka. %s", error)
                is_away = True
            next_check = time.monotonic() + _CHECK_SECONDS


def _check_followed(cluster: Cluster, topic: str, topic_id: str) -> None:
    with connect(cluster) as admin:
        if admin.require(topic)[topic].id != topic_id:
            raise NearKBError(f"{topic} was made again, as by `nearkb reset`. Follow it from its beginning.")
        check_not_stuck(admin, topic)
