"""spaCy's trained pipelines, which training and the paper's methods need, and mining does not."""

import spacy
from spacy.language import Language

from nearkb.schemas.errors import NearKBError


def load_pipeline(name: str, *unused: str) -> Language:
    try:
        return spacy.load(name, exclude=["ner", *unused])
    except OSError as error:
        raise NearKBError(f"spaCy's {name} is missing. Run: python -m spacy download {name}") from error
