"""A store that copies KB topics, and how far it has read each of their partitions."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from nearkb.cluster.admin import TopicInfo
from nearkb.kb.replica import Change, replicate
from nearkb.kb.rows import FOLLOWED
from nearkb.kb.store import Store
from nearkb.schemas.topics import Topics

if TYPE_CHECKING:
    from aiokafka import ConsumerRecord

Partition = tuple[str, int]


class Bookmarks:
    def __init__(self, store: Store, topics: Topics, copied: Mapping[str, TopicInfo]) -> None:
        self._store, self._topics = store, topics
        self._names = {(name, n): f"{info.id}:{n}" for name, info in copied.items() for n in range(info.partitions)}
        stored = dict(store.scan(FOLLOWED))
        self.are_of_other_topics = not stored.keys() <= set(self._names.values())
        """As after a reset, which gives the topics new ids."""
        self.starts = {partition: stored.get(name, 0) for partition, name in self._names.items()}

    def copy(self, records: "list[ConsumerRecord]") -> list[Change]:
        """Of one partition. The write holds their offset too, so a restart resumes exactly."""
        last = records[-1]
        rows, changes = replicate(self._store, self._topics, last.topic, latest_values(records))
        self._store.write(rows | FOLLOWED.rows({self._names[last.topic, last.partition]: last.offset + 1}))
        return changes

    def move_on_to(self, ends: Mapping[Partition, int]) -> None:
        """Past the transaction markers, once all the records before these ends are copied."""
        stored = FOLLOWED.read(self._store, list(self._names.values()))
        self._store.write(FOLLOWED.rows({name: max(ends[at], stored.get(name, 0)) for at, name in self._names.items()}))


def latest_values(records: "list[ConsumerRecord]") -> dict[bytes, bytes]:
    return {record.key: record.value for record in records if record.value}
