"""A document's concepts as JSON events, for the concepts topic and for `mine --concepts-out` alike."""

from collections.abc import Iterator

import msgspec

from nearkb.schemas.documents import Document
from nearkb.schemas.events import ConceptEvent, SentenceConcepts
from nearkb.schemas.sizing import encode_in_parts


def concept_events(document: Document, origin: str, offset: int, sentences: list[SentenceConcepts]) -> Iterator[bytes]:
    arrival = document.fingerprint() or f"{origin}:{offset}"

    def encode(part: list[SentenceConcepts], first: int) -> bytes:
        return msgspec.json.encode(ConceptEvent(f"{arrival}:{first}", document.id, document.source, part))

    return encode_in_parts(sentences, encode)
