"""Notices a transaction that stays open, and so hides from readers all that follows it in its partition."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from nearkb.cluster.admin import Admin, Offsets
from nearkb.schemas.errors import NearKBError

if TYPE_CHECKING:
    from nearkb.cluster.aiokafka_clients import Consumer

logger = logging.getLogger(__name__)

# Longer than Kafka takes to abort the transaction of a worker that died.
STUCK_SECONDS = 90
_MOMENT_SECONDS = 2


class StuckTransaction(NearKBError):
    def __init__(self, partition: tuple[str, int], offset: int) -> None:
        super().__init__(
            f"Partition {partition[1]} of {partition[0]} has a transaction that never ends, at offset {offset}, and "
            "readers see nothing after it. Kafka 4.3 and 4.4 can leave one when a broker stops (KAFKA-20734). "
            "Rebuild with `nearkb reset`, or see Repairs in docs/operating.md."
        )


def check_not_stuck(admin: Admin, *topics: str) -> None:
    for partition, offset in _open_for(admin, topics, STUCK_SECONDS).items():
        raise StuckTransaction(partition, offset)


def check_all_visible(admin: Admin, *topics: str) -> None:
    """For a reader that is about to give an answer."""
    check_not_stuck(admin, *topics)
    for (topic, partition), offset in _open_for(admin, topics, 0).items():
        logger.warning(
            "An open transaction hides partition %d of %s from offset %d on, so the latest updates are missing. "
            "If its worker died, Kafka ends it in about a minute.",
            partition,
            topic,
            offset,
        )
        break


async def wait_until_ended(consumer: "Consumer", ends: Mapping[Any, int], is_wanted: Callable[[], bool]) -> None:
    """Return once all that lies before these offsets is committed or aborted, in the partitions themselves."""
    from aiokafka import TopicPartition  # queries do without aiokafka

    waiting = {TopicPartition(*partition): end for partition, end in ends.items() if end}
    deadline, pause = time.monotonic() + STUCK_SECONDS, 0.002
    while waiting:
        stable = await consumer.end_offsets(list(waiting))
        if waiting := {partition: end for partition, end in waiting.items() if stable[partition] < end}:
            if not is_wanted():
                raise TimeoutError("The partitions moved while a transaction was open.")
            if time.monotonic() > deadline:
                raise StuckTransaction(first := min(waiting), stable[first])
            await asyncio.sleep(pause := min(2 * pause, 0.25))


def _open_for(admin: Admin, topics: tuple[str, ...], seconds: float) -> Offsets:
    """Where a transaction has been open for that long, by its first record's timestamp."""
    ends = admin.offsets(admin.partitions(*topics))
    held = {at: offset for at, offset in admin.offsets(ends, committed=True).items() if offset < ends[at]}
    recent = admin.offsets_since(held, time.time() - seconds)
    held = {at: offset for at, offset in held.items() if not 0 <= recent[at] <= offset}
    # Clocks may differ, so it must also be seen to stand still.
    deadline = time.monotonic() + _MOMENT_SECONDS
    while held and time.monotonic() < deadline:
        time.sleep(0.05)
        held = {at: offset for at, offset in admin.offsets(held, committed=True).items() if offset == held[at]}
    return held
