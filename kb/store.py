"""A KB in a local RocksDB folder."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from threading import Lock
from typing import Any, Self

from rocksdict import BottommostLevelCompaction, CompactOptions, Rdict, WriteBatch, WriteOptions

from nearkb.kb import rocksdb_folder
from nearkb.kb.aggregate import Update
from nearkb.kb.manifest import read_manifest
from nearkb.kb.rows import OBJECTS, RowKind, Rows, Value
from nearkb.schemas.errors import NearKBError, StoreError

DATABASE_FOLDER = "rocksdb"
PURGE_SECONDS = 6 * 3_600
"""How often a store that stays open rewrites its files of evidence."""


class Database:
    """Rows in RocksDB."""

    def __init__(self, database: Rdict, path: Path) -> None:
        self._database: Any = database
        self._path = path
        self._write_options: Any = WriteOptions()

    def get(self, keys: list[bytes], /) -> list[bytes | None]:
        with self._explained():
            values: list[bytes | None] = self._database.get(keys)
        return values

    def write(self, rows: Rows) -> None:
        """Write all the rows or, in a crash, none."""
        batch = WriteBatch(raw_mode=True)
        # RocksDB inserts keys in order much faster.
        for key in sorted(rows):
            if (value := rows[key]) is None:
                batch.delete(key)
            else:
                batch.put(key, value)
        with self._explained():
            self._database.write(batch, self._write_options)

    def scan(self, kind: RowKind[str, Value], start: str = "", after: str = "") -> Iterator[tuple[str, Value]]:
        """The rows whose names begin with `start`, and come after `after`, in order."""
        prefix, decode = kind.key(start), kind.decoder.decode
        with self._explained():
            # `items` would take a block that fails its checksum for the end of the rows.
            cursor = self._database.iter()
            cursor.seek(kind.key(after) + b"\0" if after else prefix)
            while (key := cursor.key()) is not None and key.startswith(prefix):
                yield key[1:].decode(), decode(cursor.value())
                cursor.next()
            cursor.status()

    def purge(self, kind: RowKind[Any, Any] | None = None) -> None:
        """Rewrite the files, or those with rows of one kind. Until then they still hold what was deleted."""
        options = CompactOptions()
        options.set_bottommost_level_compaction(BottommostLevelCompaction.force_optimized())
        first = kind.prefix if kind else b""
        last = first + b"\xff"
        with self._explained():
            self._database.flush()
            before = self._tables(first, last)
            self._database.compact_range(first, last, options)
            # rocksdict does not say when a compaction fails. RocksDB refuses the next write, and gives the cause.
            if before & self._tables(first, last):
                self.write({})
                raise StoreError(f"The files in {self._path} could not be rewritten. Make room on its disk.")

    def clear(self) -> None:
        with self._explained():
            self._database.delete_range(b"", b"\xff")
        self.purge()

    def _tables(self, first: bytes, last: bytes) -> set[str]:
        files = self._database.live_files()
        return {file["name"] for file in files if file["start_key"] <= last and file["end_key"] >= first}

    def _explained(self) -> AbstractContextManager[None]:
        return rocksdb_folder.explained(self._path)


class Store(Database):
    def __init__(self, folder: Path, writable: bool = False, must_exist: bool = False) -> None:
        """One process may write a folder. Any number may read it meanwhile, as it was when they opened it."""
        database = folder / DATABASE_FOLDER
        if not rocksdb_folder.exists(database):
            if must_exist or not writable:
                raise NearKBError(f"{folder} holds no KB. Make one with: nearkb mine PATH --kb {folder}")
            database.mkdir(parents=True, exist_ok=True)
        self.folder, self._withdrawal_mark = folder, database / "WITHDRAWN"
        # Read before the rows, so that a withdrawal between the two is not missed.
        self.opened_after = self.last_withdrawal()
        opener = rocksdb_folder.open_for_writing if writable else rocksdb_folder.open_for_reading
        super().__init__(opener(database), database)
        self._writable = writable
        self.writes = self.clears = 0
        self._counts: dict[str, int] | None = None
        self._counts_lock = Lock()
        read_manifest(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self.close(failure)

    def close(self, failure: object = None) -> None:
        if not self._writable:
            self._database.close()
            return
        # After a failure, that is the one to report.
        with suppress(*[StoreError] if failure else []):
            rocksdb_folder.close_and_seal(self._database, self._path)

    def object_counts(self) -> Mapping[str, int]:
        """Kept in memory from the first call, since a ranking needs thousands. Look them up; do not iterate."""
        with self._counts_lock:
            if self._counts is None:
                self._counts = dict(self.scan(OBJECTS))
            return self._counts

    def apply(self, update: Update, more: Rows | None = None) -> None:
        self.write(update.rows | update.changes.index_rows() | (more or {}))
        if any(receipt.is_known for receipt in update.receipts):
            self._withdrawal_mark.touch()

    def last_withdrawal(self) -> int:
        """Changes when any process withdraws text from the folder, so that a server knows to open it again."""
        return self._withdrawal_mark.stat().st_mtime_ns if self._withdrawal_mark.exists() else 0

    def write(self, rows: Rows) -> None:
        with self._counts_lock:
            super().write(rows)
            if self._counts is not None:
                counted = (row for row in rows.items() if row[0].startswith(OBJECTS.prefix))
                self._counts.update({key[1:].decode(): OBJECTS.decoder.decode(n) if n else 0 for key, n in counted})
            self.writes += 1

    def clear(self) -> None:
        with self._counts_lock:
            super().clear()
            self._counts = None
            self.writes += 1
            self.clears += 1
