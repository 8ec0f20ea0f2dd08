"""Loads the models that the settings choose. Importing this loads neither ONNX Runtime nor NumPy."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from msgspec.structs import replace

from nearkb.models.common import shipped
from nearkb.models.objects.vocabulary import Vocabulary
from nearkb.models.relation.devices import choose_device
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.messages import ModelIds
from nearkb.schemas.settings import Mining

if TYPE_CHECKING:
    from nearkb.models.extract import Extractor
    from nearkb.models.prior.expecting import Prior
    from nearkb.models.relation.protocol import Classifier
    from nearkb.models.score import Scorer
    from nearkb.models.similarity.measures import Similarity
    from nearkb.models.similarity.vectors import TermVectors

RULES_VERSION = 2
"""Raise it when the same models would count the same text differently. tests/models/test_rules_version.py checks."""
_vectors_in_use: "WeakValueDictionary[object, TermVectors]" = WeakValueDictionary()
"""The extractor, the prior and the measures of similarity share them."""
_RELEASED = {"tagger": {"fedf370ae1"}, "vocabulary": {"5cbb13d5dd"}, "classifier": {"00e45061f6"}}


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise NearKBError(f"This needs {error.name}. In the checkout, run: pip install '.[{extra}]'") from error


def load_vocabulary(mining: Mining) -> Vocabulary:
    folder = shipped.folder(mining)
    if not mining.objects and not mining.add_objects:
        return Vocabulary.shipped(folder)
    lemmatizer = Lemmatizer.load(folder / shipped.LEMMAS)
    vocabulary = Vocabulary.from_file(mining.objects, lemmatizer) if mining.objects else Vocabulary.shipped(folder)
    return vocabulary.with_file(mining.add_objects, lemmatizer) if mining.add_objects else vocabulary


def load_extractor(mining: Mining) -> "Extractor":
    from nearkb.models.extract import Extractor

    return Extractor(load_vocabulary(mining), load_vectors(mining), mining)


def load_classifier(mining: Mining) -> "Classifier":
    from nearkb.models.common.graphs import read_metadata

    path, device = shipped.folder(mining) / shipped.CLASSIFIER, choose_device(mining.device)
    kind = read_metadata(path).get("kind")
    if kind == "student" and device == "cpu":
        from nearkb.models.relation.on_onnx import OnnxClassifier

        return OnnxClassifier(path)
    if kind == "student":
        from nearkb.models.relation.on_torch import TorchClassifier

        return TorchClassifier.load(path, device)
    if kind == "encoder":
        with needing_extra("train"):
            from nearkb.models.relation.encoder import Encoder
        return Encoder.load(path, device)
    if kind in ("svm", "lstm"):
        with needing_extra("paper"):
            from nearkb.models.baselines.serving import BaselineClassifier
        return BaselineClassifier.load(path)
    raise NearKBError(f"{path} is not a classifier that this nearkb knows. Make one with `nearkb train`.")


def load_vectors(mining: Mining) -> "TermVectors":
    from nearkb.models.similarity.vectors import TermVectors

    folder = shipped.folder(mining)
    key = tuple((folder / name, (folder / name).stat().st_mtime_ns) for name in (shipped.VECTORS, shipped.LEMMAS))
    if (vectors := _vectors_in_use.get(key)) is None:
        vectors = _vectors_in_use[key] = TermVectors.load(folder, Lemmatizer.load(folder / shipped.LEMMAS))
    return vectors


def load_prior(mining: Mining) -> "Prior":
    from nearkb.models.prior.expecting import Prior

    return Prior.load(shipped.folder(mining), lambda: load_vectors(mining))


def load_scorer(mining: Mining) -> "Scorer":
    from nearkb.models.score import Scorer

    return Scorer(load_classifier(mining), load_prior(mining))


def load_similarity(mining: Mining) -> "Similarity":
    from nearkb.models.similarity.measures import Similarity
    from nearkb.models.similarity.space import ConceptSpace

    return Similarity(ConceptSpace.load(shipped.folder(mining)), load_vectors(mining))


def model_ids(mining: Mining) -> ModelIds:
    tagger = _files_id(mining, shipped.TAGGER, shipped.LEMMAS, shipped.SENSES, shipped.COMPOUNDS)
    return ModelIds(tagger, load_vocabulary(mining).id, classifier_id(mining), RULES_VERSION)


def upgraded(ids: ModelIds) -> ModelIds:
    """With today's rules, and today's shipped models in place of those that an earlier release shipped."""
    today = _shipped_ids()
    changes = {name: getattr(today, name) for name, released in _RELEASED.items() if getattr(ids, name) in released}
    return replace(ids, rules=RULES_VERSION, **changes)


@cache
def _shipped_ids() -> ModelIds:
    return model_ids(Mining())


def classifier_id(mining: Mining) -> str:
    return _files_id(mining, shipped.CLASSIFIER, shipped.VECTORS)


def _files_id(mining: Mining, *names: str) -> str:
    paths = (shipped.folder(mining) / name for name in names)
    return shipped.content_id(*(path.read_bytes() for path in paths if path.exists()))
