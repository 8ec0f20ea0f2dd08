"""What subscribers read: the JSON values of the public topics."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

SCHEMA_VERSION = 1


def pair_key(a: str, b: str) -> str:
    return f"{a}|{b}" if a < b else f"{b}|{a}"


class Concept(Struct, gc=False):
    text: str
    kind: Literal["object", "event"]
    start: int
    """`start` and `end` count characters of the sentence's `text`."""
    end: int
    negated: bool = False
    uri: str | None = None
    """In ConceptNet, if the concept is known."""
    closest: str | None = None
    """Otherwise the closest known concept, if one is close enough."""
    similarity: float | None = None


class SentenceConcepts(Struct, gc=False):
    text: str
    concepts: list[Concept]
    objects: list[str]
    """The vocabulary's physical objects that the sentence mentions."""


class ConceptEvent(Struct):
    id: str
    """The same if the event is delivered again."""
    document: str
    source: str | None
    sentences: list[SentenceConcepts]
    schema: int = SCHEMA_VERSION


class PairEvent(Struct, gc=False):
    a: str
    b: str
    f0: int
    f1: float
    f2: float
    f3: int
    f4: float
    relatedness: float
    fact: bool
    version: int
    model: str
    updated_at: datetime
    schema: int = SCHEMA_VERSION


class ObjectEvent(Struct, gc=False):
    object: str
    sentences: int
    schema: int = SCHEMA_VERSION


class Evidence(Struct, frozen=True, gc=False):
    text: str
    confidence: float
    document: str
    a_span: tuple[int, int]
    b_span: tuple[int, int]


class EvidenceEvent(Struct):
    a: str
    b: str
    evidence: list[Evidence]
    schema: int = SCHEMA_VERSION
