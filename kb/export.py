"""The KB in other tools' formats."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

from nearkb.schemas.answers import RankedPair


def _json_lines(pairs: Iterable[RankedPair]) -> Iterator[bytes]:
    return (msgspec.json.encode(pair) + b"\n" for pair in pairs)


def _tsv_lines(pairs: Iterable[RankedPair]) -> Iterator[bytes]:
    # A vocabulary's names begin with a letter or digit and hold no tab or quote, so cells need no escaping.
    yield "\t".join(RankedPair.__struct_fields__).encode() + b"\n"
    for pair in pairs:
        yield "\t".join(map(str, msgspec.structs.astuple(pair))).lower().encode() + b"\n"


FORMATS: dict[str, Callable[[Iterable[RankedPair]], Iterator[bytes]]] = {"jsonl": _json_lines, "tsv": _tsv_lines}
