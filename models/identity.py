"""Which vocabulary and models a run uses. Importing this loads neither torch nor spaCy."""

from pathlib import Path

from nearkb.models import shipped
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.vocabulary import Vocabulary
from nearkb.schemas.messages import ModelIds


def load_vocabulary(objects: Path | None) -> Vocabulary:
    if objects is None:
        return Vocabulary.shipped()
    return Vocabulary.from_file(objects, Lemmatizer.load(shipped.FOLDER / shipped.LEMMAS))


def model_ids(vocabulary: Vocabulary) -> ModelIds:
    return ModelIds(shipped.file_id(shipped.TAGGER, shipped.LEMMAS), vocabulary.id, shipped.file_id(shipped.CLASSIFIER))
