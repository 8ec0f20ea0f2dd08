"""The words that no rule splits or spells rightly, and the features by which the tagger knows a word."""

import re
from functools import cache, lru_cache

import msgspec

from nearkb.models.common import shipped

_WORD = 2**64 - 1
_MIX = 0xC6A4A7935BD1E995
_ASCII_SHAPES = str.maketrans(
    {code: "d" if code <= ord("9") else "X" if code <= ord("Z") else "x" for code in range(128) if chr(code).isalnum()}
)
_LONG_RUN = re.compile(r"(.)\1{4,}")
_LONGEST_SHAPE = 99


class Spellings(msgspec.Struct):
    exceptions: dict[str, list[tuple[str, str]]]
    """Contractions, abbreviations and emoticons: the tokens of each, with their norms or else nothing."""
    norms: dict[str, str]
    reserved: dict[str, int]
    """Strings that have a number in place of a hash."""


@cache
def spellings() -> Spellings:
    """They are part of the rules that read text, and so always the package's own."""
    return msgspec.json.decode((shipped.FOLDER / shipped.SPELLINGS).read_bytes(), type=Spellings)


def features(token: str, norm: str) -> tuple[int, int, int, int]:
    """The hashes of its norm, first letter, last three letters and shape, as spaCy has them.

    Taggers that users have trained depend on these numbers.
    """
    norm = norm or spellings().norms.get(token) or token.lower()
    return _hash(norm), _cached_hash(token[0]), _cached_hash(token[-3:]), _shape_hash(token.translate(_ASCII_SHAPES))


@lru_cache(maxsize=2**12)
def _shape_hash(shape: str) -> int:
    if not shape.isascii():
        shape = "".join(map(_kind, shape))
    return _hash("LONG" if len(shape) > _LONGEST_SHAPE else _LONG_RUN.sub(r"\1" * 4, shape))


def _kind(character: str) -> str:
    if character.isascii():
        return character
    return "xX"[character.isupper()] if character.isalpha() else "d" if character.isdigit() else character


def _hash(text: str) -> int:
    """MurmurHash64A with seed 1."""
    if number := spellings().reserved.get(text):
        return number
    rest = text.encode(errors="replace")
    state = 1 ^ len(rest) * _MIX & _WORD
    while len(rest) >= 8:
        block, rest = int.from_bytes(rest[:8], "little") * _MIX & _WORD, rest[8:]
        state = (state ^ (block ^ block >> 47) * _MIX) * _MIX & _WORD
    if rest:
        state = (state ^ int.from_bytes(rest, "little")) * _MIX & _WORD
    state = (state ^ state >> 47) * _MIX & _WORD
    return state ^ state >> 47


_cached_hash = lru_cache(maxsize=2**14)(_hash)
