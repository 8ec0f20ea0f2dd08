"""Keeps a local store level with the KB topics."""

import asyncio
import logging
import time
from collections.abc import Callable
from threading import Event

from aiokafka.errors import KafkaError

from nearkb.cluster.admin import Admin, TopicInfo, connect
from nearkb.cluster.bookmarks import Bookmarks
from nearkb.cluster.consuming import DataLoss, reading
from nearkb.cluster.transactions import StuckTransaction, check_not_stuck
from nearkb.kb.manifest import format_row
from nearkb.kb.replica import Change
from nearkb.kb.rows import EVIDENCE
from nearkb.kb.store import PURGE_SECONDS, Store
from nearkb.schemas.errors import NearKBError, StoreError
from nearkb.schemas.settings import Cluster

logger = logging.getLogger(__name__)

_CHECK_SECONDS = 2
_PATIENCE_SECONDS = 20
# Queries wait for the interpreter while a write runs.
_WRITE_RECORDS = 250


class Follower:
    """It outlasts a lost broker and a `reset`."""

    def __init__(
        self, cluster: Cluster, store: Store, with_evidence: bool, on_changes: Callable[[list[Change]], object]
    ) -> None:
        self._cluster, self._store, self._on_changes = cluster, store, on_changes
        self._names = cluster.topics.replicated(with_evidence)
        self.state = "waiting"
        self.stopping = Event()
        self._next_purge = 0.0

    def run(self) -> None:
        """Blocks until `stopping` is set."""
        complaint = None
        while not self.stopping.is_set():
            try:
                with connect(self._cluster, _PATIENCE_SECONDS) as admin:
                    asyncio.run(self._follow(admin, admin.require(*self._names)))
                complaint = None
            except DataLoss:
                self._store.clear()
            except StoreError:
                raise
            except (NearKBError, KafkaError) as error:
                self.state = "waiting"
                if complaint != (complaint := str(error)):
                    logger.warning("Serving what is stored, and trying again. %s", complaint)
                self.stopping.wait(_CHECK_SECONDS)

    async def _follow(self, admin: Admin, topics: dict[str, TopicInfo]) -> None:
        """Until a topic is made again."""
        self._store.write(format_row(self._store))
        marks = Bookmarks(self._store, admin.topics, topics)
        if marks.are_of_other_topics:
            raise DataLoss
        async with reading(self._cluster, marks.starts) as reader:
            self.state, next_check = "catching up", 0.0
            while not self.stopping.is_set():
                for records in await reader.poll(_WRITE_RECORDS):
                    self._on_changes(marks.copy(records))
                if self.state == "catching up" and not await reader.remaining():
                    self.state = "live"
                if self.state == "live" and time.monotonic() > self._next_purge:
                    self._store.purge(EVIDENCE)
                    self._next_purge = time.monotonic() + PURGE_SECONDS
                if time.monotonic() > next_check:
                    if (found := admin.describe(self._names)) != topics:
                        if not found:  # a reset has deleted them, and nothing may make them again soon
                            raise DataLoss
                        return
                    self._note_stuck(admin)
                    next_check = time.monotonic() + _CHECK_SECONDS

    def _note_stuck(self, admin: Admin) -> None:
        """The other partitions are still followed."""
        try:
            check_not_stuck(admin, *self._names)
        except StuckTransaction as error:
            if self.state != "waiting":
                logger.warning("Serving what is stored. %s", error)
            self.state = "waiting"
        else:
            self.state = "catching up" if self.state == "waiting" else self.state
