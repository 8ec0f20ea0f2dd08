"""Runs the three stages without a broker, into a local KB."""

import time
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import IO, Self
from uuid import uuid4

from nearkb.kb.aggregate import aggregate
from nearkb.kb.duplicates import counted_by_format_1
from nearkb.kb.manifest import admit
from nearkb.kb.migration import migration_steps
from nearkb.kb.rows import HOLDINGS, QUOTES
from nearkb.kb.store import Store
from nearkb.models.loading import model_ids
from nearkb.models.relation.devices import choose_device
from nearkb.schemas.documents import Document
from nearkb.schemas.settings import Mining
from nearkb.workers.concepts_file import appending
from nearkb.workers.entries import piece_fingerprint
from nearkb.workers.mine_pool import Pool, Result, Task
from nearkb.workers.runtime.processes import prepare_for_batches

_BATCH_CHARS = 800_000


@dataclass
class Report:
    documents: int = 0
    repeated_documents: int = 0
    sentences: int = 0
    repeated_sentences: int = 0
    withdrawn_sentences: int = 0
    old_evidence: int = 0
    tokens: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


class Miner:
    """Each batch is written at once with its part of the ledger, so a run that is cut off can be repeated."""

    def __init__(self, store: Store, mining: Mining, jobs: int = 1, concepts_out: IO[bytes] | None = None) -> None:
        prepare_for_batches()
        self._mining = replace(mining, device=choose_device(mining.device))
        self._store, self._concepts_out, self._pool = store, concepts_out, Pool(self._mining, jobs)
        models = model_ids(mining)
        for rows in migration_steps(store):
            store.write(rows)
        self._manifest_rows = admit(store, [models], mining)

        self.report, self._origin = Report(), uuid4().hex[:12]
        self._batch: dict[int, Document] = {}
        self._count = self._size = 0
        self._in_flight: deque[set[bytes]] = deque()
        self._has_withdrawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.close()

    def mine(self, documents: Iterable[Document]) -> Report:
        for document in documents:
            self._batch[self._count] = document
            self._count, self._size = self._count + 1, self._size + len(document.text) + 20
            if self._size >= _BATCH_CHARS:
                self._submit()
        self.flush()
        if self.report.withdrawn_sentences or self.report.old_evidence:
            self._store.purge(QUOTES)
        return self.report

    def flush(self) -> None:
        """Write all that has come so far. The source of the documents may call this while it waits."""
        self._submit()
        for result in self._pool.drain():
            self._write(result)

    def _submit(self) -> None:
        batch, self._batch, self._size = self._batch, {}, 0
        known, fingerprints = self._known(batch)
        self.report.documents += sum(1 for number, each in batch.items() if each.text and number not in known)
        self.report.repeated_documents += sum(1 for number in known if batch[number].text)
        # A known passage tells the ledger nothing, unless it must outlast a replacement or lists its file's folders.
        for number in [] if self._mining.replace else known:
            if not batch[number].names and not ((file := batch[number].file) and file.folders):
                del batch[number]
        if batch:
            self._in_flight.append(fingerprints)
            task = Task(self._origin, time.time_ns() // 1_000_000, batch, known, self._concepts_out is not None)
            for result in self._pool.submit(task):
                self._write(result)

    def _known(self, batch: dict[int, Document]) -> tuple[set[int], set[bytes]]:
        """The documents that need not be read, and the fingerprints of the others."""
        known = counted_by_format_1(self._store, self._origin, ((n, n, each) for n, each in batch.items()))
        if self._mining.replace and self._concepts_out:
            return known, set()  # a replacement takes back all of a file's concept events
        fingerprints = {n: piece_fingerprint(found) for n, each in batch.items() if (found := each.fingerprint())}
        held = HOLDINGS.read(self._store, list(fingerprints.values())).keys()
        pending, new = set().union(*self._in_flight), set()
        self._has_withdrawn |= self._mining.replace or any(each.replaces or each.withdraws for each in batch.values())
        for number, fingerprint in fingerprints.items():
            # A withdrawal that is still in flight may take a record out from under its name.
            may_be_taken = self._has_withdrawn and batch[number].names
            if not may_be_taken and (fingerprint in held or fingerprint in pending or fingerprint in new):
                known.add(number)
            else:
                new.add(fingerprint)
        return known, new

    def _write(self, result: Result) -> None:
        update = aggregate(self._store, result.scored, self._mining)
        with appending(self._concepts_out, result.concept_lines) if self._concepts_out else nullcontext():
            self._store.apply(update, self._manifest_rows)
        self._in_flight.popleft()
        self.report.sentences += result.sentences
        self.report.tokens += result.tokens
        self.report.skipped.update(result.skipped)
        self.report.repeated_sentences += update.repeats
        self.report.withdrawn_sentences += sum(receipt.sentences for receipt in update.receipts)
        self.report.old_evidence += sum(receipt.old_evidence for receipt in update.receipts)
