"""The prior: how likely any two names are to share a scene, and how likely one is on or in the other."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from nearkb.models.common import shipped
from nearkb.models.common.arrays import unpack_words
from nearkb.models.prior import codes
from nearkb.models.prior.anchors import anchored
from nearkb.models.prior.kinds import Kinds
from nearkb.models.similarity.vectors import TermVectors
from nearkb.models.text.words import look_up

Chances = NDArray[np.float64]

CEILING = 0.7
"""No expectation is surer than this, so that six sentences outrank any."""
# About the median of pairs that are seen together.
_UNKNOWN_RELATEDNESS = 0.3
# By lift alone, the rarest things would come first.
_COMMONNESS_WEIGHT = 0.75
_REMEMBERED_NAMES = 10_000
_SCENE_COLUMNS = np.r_[codes.SCENE, codes.COMMONNESS]


class Prior:
    """It works in double precision, so that an answer does not depend on what else was asked with it."""

    def __init__(self, arrays: dict[str, NDArray[Any]], load_vectors: Callable[[], TermVectors]) -> None:
        self._arrays, self._load_vectors = arrays, load_vectors
        names = unpack_words(arrays["names"])
        self._row_of = dict(zip(names, range(len(names)), strict=True))
        self._others: dict[str, NDArray[np.float64]] = {}
        self.everyday = [names[row] for row in arrays["everyday"].tolist()]
        """The objects that an answer may offer, though no sentence names them."""
        self.grounds = [names[row] for row in arrays["grounds"].tolist()]
        """Those of them that things are on or in."""

    @classmethod
    def load(cls, folder: Path, load_vectors: Callable[[], TermVectors]) -> Self:
        """The vectors are loaded only for a name that the prior was not trained on."""
        return cls(load_file(shipped.file(folder, shipped.PRIOR)), load_vectors)

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds(self._arrays)

    @cached_property
    def vectors(self) -> TermVectors:
        return self._load_vectors()

    def was_trained_on(self, name: str) -> bool:
        return name in self._row_of

    def together(self, rows: Sequence[str], columns: Sequence[str]) -> Chances:
        a, b = self.scene_codes(rows), self.scene_codes(columns)
        return self._chances(codes.lifts(a, b), a[:, -1:] + b[:, -1])

    def of_pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> Chances:
        """`together`, for each first name with its own second."""
        names, a, b = _numbered(firsts, seconds)
        known = self.scene_codes(names)
        scenes, commonness = known[:, codes.SCENE], known[:, -1]
        return self._chances(np.vecdot(scenes[a], scenes[b]), commonness[a] + commonness[b])

    def relatedness(self, firsts: Sequence[str], seconds: Sequence[str]) -> NDArray[np.float32]:
        """The cosine of each pair's term vectors."""
        names, a, b = _numbered(firsts, seconds)
        vectors = self.vectors(names)
        cosines: NDArray[np.float32] = np.vecdot(vectors[a], vectors[b])
        cosines[cosines == 0] = _UNKNOWN_RELATEDNESS
        return cosines

    def placed(self, things: Sequence[str], grounds: Sequence[str]) -> tuple[Chances, NDArray[np.bool_]]:
        """The chance that each thing is on or in each ground, and whether on is the likelier."""
        on, inside = codes.placing_logits(self._codes(things), self._codes(grounds))
        return _chance(np.maximum(on, inside)), on > inside

    def scene_codes(self, names: Sequence[str]) -> NDArray[np.float64]:
        """Each name's `SCENE`, and then its `COMMONNESS`. Those of the vocabulary were worked out in training."""
        rows = look_up(self.kinds.row_of, names) if "scene_codes" in self._arrays else np.full(len(names), -1)
        found = np.empty((len(names), len(_SCENE_COLUMNS)))
        if (is_stored := rows > 0).any():
            found[is_stored] = self._arrays["scene_codes"][rows[is_stored] - 1]
        found[~is_stored] = self._codes(list(compress(names, ~is_stored)))[:, _SCENE_COLUMNS]
        return found

    def _chances(self, lifts: Chances, commonness: Chances) -> Chances:
        slope, bias = self._arrays["calibration"].tolist()
        return _chance(slope * (lifts + _COMMONNESS_WEIGHT * commonness) + bias)

    def _codes(self, names: Sequence[str]) -> NDArray[np.float64]:
        rows = np.array([self._row_of.get(name, -1) for name in names], dtype=np.intp)
        found: NDArray[np.float64] = self._arrays["codes"][rows].astype(np.float64)
        if others := [names[at] for at in np.flatnonzero(rows < 0).tolist()]:
            # Replaced, never cleared, as another thread may be reading it.
            known = self._others = self._others if len(self._others) < _REMEMBERED_NAMES else {}
            if new := list(set(others).difference(known)):
                encoded = codes.encode(self._weights, name_vectors(self.vectors, new))
                encoded = anchored(encoded, self.vectors(new).astype(np.float64), *self._anchors)
                known.update(zip(new, encoded, strict=True))
            found[rows < 0] = [known[name] for name in others]
        return found

    @cached_property
    def _anchors(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return self._codes(self.everyday), self.vectors(self.everyday).astype(np.float64)

    @cached_property
    def _weights(self) -> dict[str, NDArray[np.float64]]:
        weights = (entry for entry in self._arrays.items() if entry[0].startswith("tower."))
        return {name.removeprefix("tower."): array.astype(np.float64) for name, array in weights}


def name_vectors(vectors: TermVectors, names: Sequence[str]) -> NDArray[np.float64]:
    return np.hstack([vectors(names), vectors([name.rpartition(" ")[2] for name in names])]).astype(np.float64)


def _numbered(firsts: Sequence[str], seconds: Sequence[str]) -> tuple[list[str], list[int], list[int]]:
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(name, len(numbers)) for name in side] for side in (firsts, seconds))
    return list(numbers), a, b


def _chance(logits: Chances) -> Chances:
    chances: Chances = (CEILING / (1 + np.exp(-logits))).round(6)
    return chances
