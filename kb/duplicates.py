"""Recognises what the ledger cannot: replayed entries, replayed dead letters, and documents that format 1 counted."""

from collections.abc import Iterable

from nearkb.kb.aggregate import Entry
from nearkb.kb.rows import OLD_DOCUMENTS, POSITIONS, REJECTIONS, Rows, RowSource, SortedRowSource
from nearkb.schemas.documents import Document
from nearkb.schemas.messages import Batch, ScoredSentence


def counted_by_format_1(
    stored: SortedRowSource, origin: str, documents: Iterable[tuple[int, int, Document]]
) -> set[int]:
    """Of the documents, each after its number and offset, those that release 0.1 counted for good.

    A document met again at its first position is a replay, and is not among them: its results may have been lost.
    """
    if not any(stored.scan(OLD_DOCUMENTS)):
        return set()
    keyed = [(number, offset, found) for number, offset, each in documents if (found := each.fingerprint())]
    known = OLD_DOCUMENTS.read(stored, [found for *_, found in keyed])
    return {number for number, offset, found in keyed if known.get(found, (origin, offset)) != (origin, offset)}


class Rejections:
    """Lets one replayed copy stand in for a dead letter, and none for a message that this KB has counted."""

    _UNREDEEMED = -1

    def __init__(self, stored: RowSource, origin: str) -> None:
        self._stored, self._origin = stored, origin
        self._changed: dict[str, int] = {}

    def add(self, offset: int) -> None:
        self._changed[f"{self._origin}:{offset}"] = self._UNREDEEMED

    def redeem(self, original: str, copy: int) -> bool:
        name = f"{self._origin}:{original}"
        known = self._changed if name in self._changed else REJECTIONS.read(self._stored, [name])
        if known.get(name) not in (self._UNREDEEMED, copy):
            return False
        self._changed[name] = copy
        return True

    def rows(self) -> Rows:
        return REJECTIONS.rows(self._changed)


def unapplied(stored: RowSource, batches: Iterable[Batch[ScoredSentence]]) -> tuple[list[Entry], Rows]:
    """The entries past each text partition's last applied position, and the rows that move it on.

    This is exact because a text partition's entries first arrive in order, with none missing.
    """
    batches = list(batches)
    last = POSITIONS.read(stored, list({batch.origin for batch in batches}))
    fresh = []
    for batch in batches:
        applied = last.get(batch.origin, (-1, -1))
        if entries := [entry for entry in batch.entries if entry.position > applied]:
            fresh += entries
            last[batch.origin] = entries[-1].position
    return fresh, POSITIONS.rows(last)
