"""Opens a RocksDB folder so that damage is an error, and never a smaller KB or a fresh start."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rocksdict import AccessType, BlockBasedOptions, DBCompressionType, DBRecoveryMode, Options, Rdict

from nearkb.schemas.errors import StoreError

# RocksDB takes a MANIFEST that was cut short for an earlier, whole one. This file says how far the writes had come.
_SEAL = "WRITES"
_READ_ATTEMPTS = 100
_REBUILD = "Restore it from a backup, or delete it and mine its text again. A worker or `serve` refills its own."


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn what RocksDB reports into a sentence."""
    try:
        yield
    except Exception as error:
        if type(error) is not Exception:  # rocksdict raises no narrower type
            raise
        raise _explain(folder, str(error)) from error


def open_for_writing(folder: Path) -> Rdict:
    is_new = not _holds_data(folder)
    if not is_new:
        open_for_reading(folder).close()  # a writer deletes every file that the MANIFEST does not list
    options = _options(DBRecoveryMode.tolerate_corrupted_tail_records())
    options.create_if_missing(is_new)
    with explained(folder):
        return Rdict(str(folder), options, {"default": options})


def open_for_reading(folder: Path) -> Rdict:
    """It changes nothing in the folder, and sees the rows as they are now."""
    written = _sealed_writes(folder)
    try:
        database = _open_beside_writer(folder, DBRecoveryMode.tolerate_corrupted_tail_records())
    except StoreError as error:
        raise _diagnosed(folder) or error from error.__cause__
    if (found := database.latest_sequence_number()) < written:
        database.close()
        raise _damage(folder, f"its MANIFEST lists {found:,} writes, and its {_SEAL} file or its tables show more")
    return database


def exists(folder: Path) -> bool:
    return (folder / "CURRENT").exists() or _holds_data(folder)


def close_and_seal(database: Rdict, folder: Path) -> None:
    with explained(folder):
        writes = database.latest_sequence_number()
        database.close()
    unfinished = folder / f"{_SEAL}.{os.getpid()}"
    with suppress(OSError):  # the earlier seal still holds
        unfinished.write_text(str(writes))
        unfinished.replace(folder / _SEAL)
    unfinished.unlink(missing_ok=True)


def _open_beside_writer(folder: Path, recovery: DBRecoveryMode) -> Rdict:
    """Through links in a folder of our own, since rocksdict writes a file wherever it opens."""
    attempts = 0
    while True:
        names, attempts = _data_files(folder), attempts + 1
        with TemporaryDirectory() as links:
            for name in names:
                Path(links, name).symlink_to(folder.absolute() / name)
            try:
                # RocksDB opens every table now, and needs the links no longer.
                return Rdict(links, _options(recovery), access_type=AccessType.read_only(False))
            except Exception as error:
                # A writer may have replaced a file between the listing and the opening.
                if _data_files(folder) == names or attempts == _READ_ATTEMPTS:
                    raise _explain(folder, str(error).replace(links, str(folder))) from error


def _diagnosed(folder: Path) -> StoreError | None:
    """Damage that has a better repair than a rebuild."""
    if not (folder / "CURRENT").exists() and (manifests := sorted(folder.glob("MANIFEST-*"))):
        repair = f"Its tables are untouched. Put it back with: echo {manifests[-1].name} > {folder / 'CURRENT'}"
        return _damage(folder, "the file CURRENT is missing", repair)
    with suppress(StoreError):
        _open_beside_writer(folder, DBRecoveryMode.point_in_time()).close()
        repair = f"Delete {folder / '*.log'}, which holds only the last batches of that run, and repeat the run."
        return _damage(folder, "the log of a run that was cut off cannot be read", repair)
    return None


def _explain(folder: Path, reported: str) -> StoreError:
    if "While lock file" in reported or "lock hold by current process" in reported:
        return StoreError(f"Cannot open the store in {folder}: another nearkb is writing to it.")
    repairs = {
        ("No space left", "quota exceeded", "File too large"): "Make room and run again. What was stored is intact.",
        ("Too many open files",): "Raise the limit with `ulimit -n`.",
        ("Permission denied", "Read-only file system"): "Give this user access to it, or work on a copy.",
    }
    for causes, repair in repairs.items():
        if any(cause in reported for cause in causes):
            return StoreError(f"Cannot use the store in {folder}: {reported}. {repair}")
    return _damage(folder, reported)


def _damage(folder: Path, found: str, repair: str = _REBUILD) -> StoreError:
    return StoreError(f"The store in {folder} is damaged: {found}. {repair}")


def _data_files(folder: Path) -> set[str]:
    names = (path.name for path in folder.iterdir())
    return {name for name in names if name.endswith((".sst", ".log")) or name.startswith(("CURRENT", "MANIFEST-"))}


def _holds_data(folder: Path) -> bool:
    """A creation that was cut off leaves none."""
    return _sealed_writes(folder) > 0 or any(folder.glob("*.log"))


def _sealed_writes(folder: Path) -> int:
    """Without a seal, a table still shows that there was a write."""
    with suppress(FileNotFoundError, ValueError):
        return int((folder / _SEAL).read_bytes())
    return int(any(folder.glob("*.sst")))


def _options(recovery: DBRecoveryMode) -> Options:
    options = Options(raw_mode=True)
    options.set_wal_recovery_mode(recovery)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_keep_log_file_num(2)
    table = BlockBasedOptions()
    table.set_bloom_filter(10, block_based=False)
    options.set_block_based_table_factory(table)
    return with_memory_filter(options)


def with_memory_filter(options: Options) -> Options:
    """Most look-ups during mining are for rows that do not exist yet, which a Bloom filter tells at once."""
    options.set_memtable_prefix_bloom_ratio(0.02)
    options.set_memtable_whole_key_filtering(True)
    return options
