"""Finds what a crashed worker's last transaction wrote. Kafka's clients show it unless they ask for read_committed."""

from collections import defaultdict

from kafka import TopicPartition

from nearkb.cluster.admin import Offsets
from nearkb.cluster.consuming import read
from nearkb.schemas.settings import Cluster

_FIRST_REACH = 64


async def rolled_back_keys(cluster: Cluster, ends: Offsets) -> dict[tuple[str, int], set[str]]:
    """The keys of the records after each partition's last committed one. No transaction there may be open."""
    committed = await _committed_ends(cluster, ends)
    keys: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    # One offset is the commit's own marker.
    if starts := {at: start for at, start in committed.items() if ends[at] > start + 1}:
        async for polled, _ in read(
            cluster, starts, ends={at: ends[at] for at in starts}, isolation_level="read_uncommitted"
        ):
            for records in polled:
                keys[records[0].topic, records[0].partition].update(each.key.decode() for each in records if each.key)
    return keys


async def _committed_ends(cluster: Cluster, ends: Offsets) -> Offsets:
    """Kafka cannot be read backwards, so it reads ever more of each partition's end."""
    found: Offsets = {}
    reach = _FIRST_REACH
    while starts := {at: max(0, end - reach) for at, end in ends.items() if end and at not in found}:
        found |= {at: 0 for at, start in starts.items() if not start}
        async for polled, _ in read(cluster, starts, ends={at: ends[at] for at in starts}):
            found |= {TopicPartition(last.topic, last.partition): last.offset + 1 for *_, last in polled}
        reach *= _FIRST_REACH
    return found
