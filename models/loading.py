"""Loads the models that the settings choose. Importing this loads neither torch nor spaCy."""

from pathlib import Path
from typing import TYPE_CHECKING

from nearkb.models import shipped
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.vocabulary import Vocabulary
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.messages import ModelIds
from nearkb.schemas.settings import Mining

if TYPE_CHECKING:
    from nearkb.models.classifier import Classifier
    from nearkb.models.extract import Extractor


def load_vocabulary(mining: Mining) -> Vocabulary:
    folder = _folder(mining)
    if mining.objects is None:
        return Vocabulary.shipped(folder)
    return Vocabulary.from_file(mining.objects, Lemmatizer.load(folder / shipped.LEMMAS))


def load_extractor(mining: Mining) -> "Extractor":
    from nearkb.models.extract import Extractor

    return Extractor(load_vocabulary(mining), _folder(mining))


def load_classifier(mining: Mining) -> "Classifier":
    from nearkb.models.classifier import Classifier

    return Classifier.load(_folder(mining) / shipped.CLASSIFIER, mining.device)


def model_ids(mining: Mining) -> ModelIds:
    tagger = _files_id(mining, shipped.TAGGER, shipped.LEMMAS)
    return ModelIds(tagger, load_vocabulary(mining).id, classifier_id(mining))


def classifier_id(mining: Mining) -> str:
    return _files_id(mining, shipped.CLASSIFIER)


def _files_id(mining: Mining, *names: str) -> str:
    folder = _folder(mining)
    return shipped.content_id(*((folder / name).read_bytes() for name in names))


def _folder(mining: Mining) -> Path:
    folder = mining.model or shipped.FOLDER
    for name in (shipped.TAGGER, shipped.LEMMAS, shipped.OBJECTS, shipped.CLASSIFIER):
        if not (folder / name).is_file():
            raise NearKBError(f"{folder} has no {name}. Give --model a folder that `nearkb train` wrote.")
    return folder
