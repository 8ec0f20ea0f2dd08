"""The model files in the package, and the ids by which stored state names them."""

from pathlib import Path

import xxhash

FOLDER = Path(__file__).with_name("data")
TAGGER = "tagger.safetensors"
LEMMAS = "lemmas.json"
OBJECTS = "objects.txt"
CLASSIFIER = "classifier.safetensors"


def content_id(*contents: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(b"".join(contents))[:10]
