"""This user's copy of a cluster's pairs and objects, so that a query reads only what has changed since the last."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from shutil import rmtree

from filelock import FileLock
from platformdirs import user_cache_path

from nearkb.cluster.admin import Admin
from nearkb.cluster.bookmarks import Bookmarks, latest_values
from nearkb.kb.manifest import format_row
from nearkb.kb.replica import replicate
from nearkb.kb.store import DATABASE_FOLDER, Store
from nearkb.models.common.shipped import content_id
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.events import pair_names
from nearkb.schemas.settings import Cluster


def cache_folder(cluster: Cluster, purpose: str) -> Path:
    """Only its owner can read it, since it holds what came from users' text."""
    folder = user_cache_path("nearkb") / purpose / content_id(f"{cluster.brokers} {cluster.prefix}".encode())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def open_level(admin: Admin, folder: Path) -> Store:
    """The copy in `folder`, brought level with the topics. It holds no sentence."""
    copied = admin.require(*admin.topics.replicated(with_evidence=False))
    with FileLock(folder / "lock"):
        # Asked with the lock held, so that no other query can have read further.
        ends = admin.offsets(admin.partitions(*copied), committed=True)
        can_go_on = False
        with suppress(NearKBError):  # there is none yet, or it is damaged
            store = Store(folder)
            marks = Bookmarks(store, admin.topics, copied)
            if marks.starts == ends and not marks.are_of_other_topics:
                return store
            store.close()
            can_go_on = not marks.are_of_other_topics and all(marks.starts[at] <= ends[at] for at in ends)
        if not can_go_on:
            rmtree(folder / DATABASE_FOLDER, ignore_errors=True)

        from nearkb.cluster.consuming import read_blocking  # a level copy does without aiokafka

        with Store(folder, writable=True) as store:
            store.write(format_row(store))
            marks = Bookmarks(store, admin.topics, copied)
            for records in read_blocking(admin.cluster, {at: n for at, n in marks.starts.items() if n < ends[at]}):
                marks.copy(records)
            marks.move_on_to(ends)
        return Store(folder)


def copy_evidence(admin: Admin, store: Store, about: Collection[str]) -> None:
    """With `about`, only of the pairs that hold one of those objects."""
    from nearkb.cluster.consuming import read_blocking

    topics = admin.topics
    for records in read_blocking(admin.cluster, dict.fromkeys(admin.partitions(topics.evidence), 0)):
        latest = latest_values(records)
        wanted = {key: value for key, value in latest.items() if not about or _holds_any(key, about)}
        store.write(replicate(store, topics, topics.evidence, wanted)[0])


def _holds_any(key: bytes, names: Collection[str]) -> bool:
    a, b = pair_names(key.decode())
    return a in names or b in names
