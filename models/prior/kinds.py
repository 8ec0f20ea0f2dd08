"""What kind of thing a name is, and whether two names are only alike."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from nearkb.models.common.arrays import unpack_words
from nearkb.schemas.events import pair_key
from nearkb.schemas.relations import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
SENSES, FAMILY = 2, 8
"""A lineage begins with a name's own senses. Up to column `FAMILY` come their parents and grandparents."""


class Kinds:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = arrays
        objects = unpack_words(arrays["objects"])
        # Row 0 is for a name that is unknown.
        self.row_of = dict(zip(objects, range(1, len(objects) + 1), strict=True))

    def of(self, name: str) -> Kind:
        return KINDS[int(self._arrays["kinds"][self._row(name)])]

    def is_person_or_body_part(self, name: str) -> bool:
        return name in self._people

    def are_alike(self, firsts: Sequence[str], seconds: Sequence[str]) -> list[bool]:
        """One is a kind of the other, or they are kinds of one thing and not known to keep company."""
        a, b = (self._arrays["lineages"][[self._row(name) for name in side]] for side in (firsts, seconds))
        is_kind = _share(a[:, :SENSES], b) | _share(b[:, :SENSES], a)
        is_kin = _share(a[:, :FAMILY], b[:, :FAMILY])
        columns = zip(firsts, seconds, is_kind.tolist(), is_kin.tolist(), strict=True)
        return [kind or (kin and pair_key(one, other) not in self._companions) for one, other, kind, kin in columns]

    def _row(self, name: str) -> int:
        return self.row_of.get(name) or self.row_of.get(name.rpartition(" ")[2], 0)

    @cached_property
    def _companions(self) -> frozenset[str]:
        return frozenset(unpack_words(self._arrays["companions"]))

    @cached_property
    def _people(self) -> frozenset[str]:
        return frozenset(unpack_words(self._arrays["people"]))


def _share(a: NDArray[np.uint16], b: NDArray[np.uint16]) -> NDArray[np.bool_]:
    shares: NDArray[np.bool_] = ((a[:, :, None] == b[:, None, :]) & (a[:, :, None] > 0)).any(axis=(1, 2))
    return shares
