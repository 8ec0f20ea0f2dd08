"""Keeps stored state from being read in the wrong format, or mixed with another model's or rule's results."""

import msgspec

from nearkb.kb.rows import FORMAT_VERSION, MANIFEST, Manifest, Rows, RowSource
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.messages import ModelIds
from nearkb.schemas.settings import Mining


def read_manifest(stored: RowSource) -> Manifest | None:
    try:
        manifest = MANIFEST.read(stored, [""]).get("")
    except msgspec.DecodeError as error:
        raise NearKBError(
            "The KB is in no format that this nearkb reads. Upgrade nearkb, or build it again."
        ) from error
    if manifest and manifest.format != FORMAT_VERSION:
        raise NearKBError(
            f"The KB is in format {manifest.format}, and this nearkb reads format {FORMAT_VERSION}. Upgrade nearkb."
        )
    return manifest


def admit(stored: RowSource, arriving: list[ModelIds], mining: Mining) -> Rows:
    """The rows to write along with results of these models."""
    manifest = read_manifest(stored)
    if manifest and manifest.fact_threshold != mining.fact_threshold:
        rule = f"--fact-threshold {manifest.fact_threshold}" if manifest.fact_threshold else "no --fact-threshold"
        raise NearKBError(
            f"The KB was built with {rule}, and its facts must all follow one rule. "
            "Use that, or start a new KB (another --kb or --prefix)."
        )
    current = manifest.models if manifest else arriving[0]
    if (others := [models for models in arriving if models != current]) and not mining.mix_models:
        changed = [name for name in ModelIds.__struct_fields__ if getattr(current, name) != getattr(others[0], name)]
        raise NearKBError(
            f"The KB was built with another {' and '.join(changed)} ({current}, not {others[0]}). Use the same "
            "--objects and --model, start a new KB (another --kb or --prefix), or pass --mix-models to add to it."
        )
    admitted = Manifest(FORMAT_VERSION, arriving[-1], mining.fact_threshold)
    return MANIFEST.rows({"": admitted}) if others or not manifest else {}
