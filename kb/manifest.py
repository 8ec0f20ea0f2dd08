"""Keeps stored state from being read in the wrong format, or mixed with another model's results."""

from nearkb.kb.rows import FORMAT_VERSION, MANIFEST, Manifest, Rows, RowSource
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.messages import ModelIds


def read_manifest(stored: RowSource) -> Manifest | None:
    manifest = MANIFEST.read(stored, [""]).get("")
    if manifest and manifest.format != FORMAT_VERSION:
        raise NearKBError(
            f"The KB is in format {manifest.format}, and this nearkb reads format {FORMAT_VERSION}. Upgrade nearkb."
        )
    return manifest


def admit_models(stored: RowSource, models: ModelIds, mix_models: bool) -> Rows:
    """The rows to write along with results of `models`."""
    manifest = read_manifest(stored)
    if manifest and manifest.models == models:
        return {}
    if manifest and not mix_models:
        raise NearKBError(
            f"The KB was built with {manifest.models}, and these results come from {models}. Use the same "
            "models and --objects, start a new KB (another --kb or --prefix), or pass --mix-models to add to it."
        )
    return MANIFEST.rows({"": Manifest(FORMAT_VERSION, models)})
