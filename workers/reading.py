"""Reads topic partitions up to their present end, without a consumer group."""

from collections.abc import AsyncIterator, Mapping

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Cluster


async def read_to_end(
    cluster: Cluster, starts: Mapping[TopicPartition, int]
) -> AsyncIterator[tuple[list[ConsumerRecord], int]]:
    """Committed records, one partition's at a time, each list with the offsets still to read."""
    options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
    async with AIOKafkaConsumer(**cluster.client_options(), **options) as consumer:
        consumer.assign(list(starts))
        ends = await consumer.end_offsets(list(starts))
        for partition, start in starts.items():
            if start > ends[partition]:
                raise NearKBError(
                    f"Partition {partition.partition} of {partition.topic} ends at {ends[partition]}, but this worker "
                    f"has seen it reach {start}: Kafka has lost data. Delete the worker's --data folder."
                )
            consumer.seek(partition, start)
        # Transaction markers take offsets but yield no record, so only the position can tell the end.
        while left := {p: n for p, end in ends.items() if (n := end - await consumer.position(p)) > 0}:
            for records in (await consumer.getmany(*left, timeout_ms=50)).values():
                yield records, sum(left.values())
