"""The model files in the package, and the ids by which stored state names them."""

from pathlib import Path

import xxhash

from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Mining

FOLDER = Path(__file__).parents[1] / "data"
TAGGER = "tagger.safetensors"
FORMS_GRAPH = "tagger_forms.onnx"
LEMMAS = "lemmas.json"
OBJECTS = "objects.txt"
CLASSIFIER = "classifier.safetensors"
VECTORS = "vectors.safetensors"
SPACE = "space.safetensors"
SENSES = "senses.safetensors"
COMPOUNDS = "compounds.safetensors"
PRIOR = "prior.safetensors"
STARTER = FOLDER / "starter"
FREQUENCIES = "frequencies.safetensors"
SPELLINGS = "spellings.json"
ALL = (TAGGER, LEMMAS, OBJECTS, CLASSIFIER, VECTORS, SPACE)
GROWING_WEIGHTS = ("words.weight",)
"""Tables whose number of rows is no part of a network's graph."""


def folder(mining: Mining) -> Path:
    chosen = mining.model or FOLDER
    for name in ALL:
        if not (chosen / name).is_file():
            raise NearKBError(f"{chosen} has no {name}. Give --model a folder that `nearkb train` wrote.")
    return chosen


def file(folder: Path, name: str) -> Path:
    """A folder that release 0.1 trained lacks the later models and the graphs, and takes the package's."""
    return folder / name if (folder / name).exists() else FOLDER / name


def content_id(*contents: bytes) -> str:
    state = xxhash.xxh3_64()
    for content in contents:
        state.update(content)
    return state.hexdigest()[:10]
