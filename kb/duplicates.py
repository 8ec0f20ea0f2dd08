"""Recognises what has been counted already: documents sent again, and sentences delivered again."""

from collections.abc import Iterable, Mapping

from nearkb.kb.rows import DOCUMENTS, POSITIONS, REJECTIONS, Rows, RowSource
from nearkb.schemas.documents import Document
from nearkb.schemas.messages import Batch, ScoredSentence


def first_arrivals(
    stored: RowSource, origin: str, documents: Mapping[int, Document]
) -> tuple[dict[int, Document], Rows]:
    """The documents to extract, by offset, and the rows that remember them.

    A document met again at its first position is a replay, and is kept: its results may have been lost.
    """
    fingerprints = {offset: document.fingerprint() for offset, document in documents.items()}
    known = DOCUMENTS.read(stored, [fingerprint for fingerprint in fingerprints.values() if fingerprint])
    new: dict[str, tuple[str, int]] = {}
    kept = {}
    for offset, fingerprint in fingerprints.items():
        position = origin, offset
        if not fingerprint or (known.get(fingerprint) or new.setdefault(fingerprint, position)) == position:
            kept[offset] = documents[offset]
    return kept, DOCUMENTS.rows(new)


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


def uncounted(stored: RowSource, batches: Iterable[Batch[ScoredSentence]]) -> tuple[list[ScoredSentence], Rows]:
    """The sentences past each text partition's last counted position, and the rows that move it on.

    This is exact because a text partition's sentences first arrive in order, with none missing.
    """
    batches = list(batches)
    last = POSITIONS.read(stored, list({batch.origin for batch in batches}))
    fresh = []
    for batch in batches:
        counted = last.get(batch.origin, (-1, -1))
        if sentences := [sentence for sentence in batch.sentences if sentence.position > counted]:
            fresh += sentences
            last[batch.origin] = sentences[-1].position
    return fresh, POSITIONS.rows(last)
