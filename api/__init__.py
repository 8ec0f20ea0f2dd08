"""nearkb from Python. Only making an `Analyser` imports ONNX Runtime."""

from nearkb.api.forgetting import forget
from nearkb.api.opening import Concepts, open_kb, open_starter
from nearkb.api.streaming import feed, subscribe
from nearkb.kb.queries import KB, Matrix
from nearkb.models.analysis import Analyser
from nearkb.schemas.answers import (
    Analysis,
    Explanation,
    Forgotten,
    Neighbour,
    Placement,
    Placements,
    RankedPair,
    Scene,
    SimilarConcept,
)
from nearkb.schemas.errors import NearKBError, NotFound
from nearkb.schemas.events import ConceptEvent, EvidenceEvent, ObjectEvent, PairEvent, Retraction
from nearkb.schemas.settings import Cluster, Mining

__all__ = [
    "KB",
    "Analyser",
    "Analysis",
    "Cluster",
    "ConceptEvent",
    "Concepts",
    "EvidenceEvent",
    "Explanation",
    "Forgotten",
    "Matrix",
    "Mining",
    "NearKBError",
    "Neighbour",
    "NotFound",
    "ObjectEvent",
    "PairEvent",
    "Placement",
    "Placements",
    "RankedPair",
    "Retraction",
    "Scene",
    "SimilarConcept",
    "feed",
    "forget",
    "open_kb",
    "open_starter",
    "subscribe",
]
