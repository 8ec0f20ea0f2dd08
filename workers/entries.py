"""What one document means for the KB and for the concepts topic, in `mine` and on Kafka alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
import xxhash
from msgspec.structs import replace

from nearkb.schemas.documents import Document
from nearkb.schemas.events import ConceptEvent, SentenceConcepts
from nearkb.schemas.messages import Candidate, Piece, Reach, ScoredSentence, Stamp, Withdrawal
from nearkb.schemas.sizing import batched_by_size, encode_in_parts

Entries = list[Piece[Candidate] | Withdrawal]

# A piece must fit a message before scoring and after, though its last sentence may take it past this.
_PIECE_BYTES = 400_000
_FEW_SENTENCES = 4
_encode = msgspec.json.Encoder().encode


@dataclass(slots=True)
class Arrival:
    document: Document
    origin: str
    offset: int
    stamp: Stamp
    replaces: bool
    """By the settings or the topic. A document, or its file, may also say so for itself."""
    is_late: bool = False
    request: str = ""
    """That of a `forget`, which writes to every partition and so needs no timestamps."""

    def extend(
        self, entries: Entries, candidates: list[Candidate], sentences: list[SentenceConcepts] | None
    ) -> list[bytes]:
        """Add its entries, numbered on from those of the same message. Return its concept events, given sentences."""
        document, events = self.document, []
        identity = document.fingerprint() or f"{self.origin}:{self.offset}.{self._position(entries)[1]}"
        for name, before, reach in self._withdrawals_first():
            events.append(self._withdraw(entries, name, before, reach))
        if candidates or (document.all_names and (document.text or document.file)):
            self._add_pieces(entries, identity, candidates)
        if sentences:
            events += self._events(identity, sentences)
        if document.file and document.file.is_complete and (self.replaces or document.file.replaces):
            # Last, and by time, so that what the new text has in common with the old never stops counting.
            events.append(self._withdraw(entries, document.file.name, (document.file.started_at, -1), "time"))
        return events

    def _withdrawals_first(self) -> Iterator[tuple[str, tuple[int, int], Reach]]:
        document, stamp = self.document, self.stamp
        reach: Reach = "order" if self.request else "time" if self.is_late else "order or time"
        if document.withdraws:
            # Within one millisecond, erasure wins.
            yield from ((name, (stamp.time + 1, -1), reach) for name in document.names)
        elif (self.replaces or document.replaces) and document.names and not document.continues:
            yield document.names[0], (stamp.time, stamp.partition), reach

    def _withdraw(self, entries: Entries, name: str, before: tuple[int, int], reach: Reach) -> bytes:
        position, stamp = self._position(entries), self.stamp
        entries.append(Withdrawal(position, name, stamp.topic, stamp.partition, before, reach, self.request))
        event_id, timestamp = f"{self.origin}:{self.offset}:withdrawal:{position[1]}", before[0] - (before[1] < 0)
        return _encode(ConceptEvent(event_id, name, None, [], timestamp=timestamp, withdrawn=True))

    def _add_pieces(self, entries: Entries, identity: str, candidates: list[Candidate]) -> None:
        document, names = self.document, self.document.all_names
        is_whole = len(candidates) <= _FEW_SENTENCES or not self.stamp.topic
        for number, part in enumerate([candidates] if is_whole else batched_by_size(candidates, _size, _PIECE_BYTES)):
            fingerprint = piece_fingerprint(identity, number) if names else b""
            folders = document.file.folders if document.file else ()
            entries.append(
                Piece(self._position(entries), document.id, fingerprint, names, self.stamp, part, folders, self.is_late)
            )

    def _events(self, identity: str, sentences: list[SentenceConcepts]) -> Iterator[bytes]:
        document = self.document

        def encode(part: list[SentenceConcepts], first: int) -> bytes:
            details = document.id, document.source, part
            return _encode(
                ConceptEvent(f"{identity}:{first}", *details, keys=document.all_names, timestamp=self.stamp.time)
            )

        return encode_in_parts(sentences, encode)

    def _position(self, entries: Entries) -> tuple[int, int]:
        offset, number = entries[-1].position if entries else (-1, -1)
        return self.offset, number + 1 if offset == self.offset else 0


def score_entries(
    score: Callable[[list[Candidate]], list[ScoredSentence]], entries: Sequence[Piece[Candidate] | Withdrawal]
) -> list[Piece[ScoredSentence] | Withdrawal]:
    scored = iter(score([each for entry in entries if isinstance(entry, Piece) for each in entry.sentences]))
    return [
        with_sentences(entry, list(islice(scored, len(entry.sentences)))) if isinstance(entry, Piece) else entry
        for entry in entries
    ]


def with_sentences(piece: Piece[Any], sentences: list[ScoredSentence]) -> Piece[ScoredSentence]:
    return replace(piece, sentences=sentences)


def piece_fingerprint(identity: str, number: int = 0) -> bytes:
    return xxhash.xxh3_128_digest(identity.encode(), seed=number)


def _size(candidate: Candidate) -> int:
    """At most: a pair's key can be 120 characters, and a character four bytes in the text and again in its word."""
    return 300 + 10 * len(candidate.text) + 250 * min(len(candidate.mentions), 16) ** 2
