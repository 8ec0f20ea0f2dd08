"""Trains the prior."""

import heapq
from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from nearkb.models.common.arrays import pack_words, unpack_words
from nearkb.models.common.seed import SEED
from nearkb.models.prior import codes
from nearkb.models.prior.anchors import anchored
from nearkb.models.prior.expecting import CEILING, Prior, name_vectors
from nearkb.models.similarity.vectors import TermVectors
from nearkb.sources.tables import read_table
from nearkb.training.fitting import fit
from nearkb.training.prior_data import Labels, Pair, PriorData, Way

Arrays = dict[str, NDArray[Any]]

_LABELLED_PAIRS = Path(__file__).with_name("labelled_pairs.tsv")
STEPS = 500
_HIDDEN = 256
_NAMES = 5_000
_ROWS_A_STEP = 96
# Half of the time a name goes without its own correction, so that the tower alone serves names that it never saw.
_OWN_DROPOUT = 0.5
_INPUT_DROPOUT = 0.15
_OWN_DECAY = 3e-5


class _Source(NamedTuple):
    """Targets for some rows and columns, as the names' numbers."""

    weight: float
    way: Way | None
    rows: Tensor
    columns: Tensor
    targets: Tensor
    """Counts, or grades with -1 for the unknown."""
    is_counts: bool
    row_chances: Tensor
    popularity: Tensor
    """The log of each column's counts."""

    @classmethod
    def of(cls, weight: float, way: Way | None, table: tuple[Tensor, Tensor, Tensor], is_counts: bool) -> "_Source":
        rows, _, targets = table
        chances = targets.sum(dim=1).sqrt() if is_counts else torch.ones(len(rows))
        return cls(weight, way, *table, is_counts, chances, targets.sum(dim=0).log())


class _Network(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self._vectors, (names, width) = vectors, vectors.shape
        shapes = {"first": (width, _HIDDEN), "second": (_HIDDEN, codes.WIDTH), "direct": (width, codes.WIDTH)}
        scales = {"first": 0.5, "second": 0.01, "direct": 0.05}
        self.tower = nn.ParameterDict({name: scales[name] * torch.randn(shape) for name, shape in shapes.items()})
        self.tower.update({"first_bias": torch.zeros(_HIDDEN), "second_bias": torch.zeros(codes.WIDTH)})
        self.tower["second_bias"].data[[codes.SUPPORTS, codes.HOLDS]] = -5
        self.own = nn.Parameter(torch.zeros(names, codes.WIDTH))

    def forward(self) -> Tensor:
        keeps_own = torch.rand(len(self.own), 1) > _OWN_DROPOUT * self.training
        vectors = nn.functional.dropout(self._vectors, _INPUT_DROPOUT, self.training)
        encoded: Tensor = codes.encode(dict(self.tower), vectors) + self.own * keeps_own
        return encoded


def train_prior(
    data: PriorData,
    commonness: Mapping[str, float],
    everyday: Container[str],
    grounds: Container[str],
    vectors: TermVectors,
) -> Arrays:
    """`commonness` is how often each name is among the things of a scene."""
    torch.manual_seed(SEED)
    names = _chosen_names(data)
    number_of = {name: number for number, name in enumerate(names)}
    sources = [_counted(weight, None, counts, number_of) for weight, counts in data.together]
    sources += [_counted(weight, way, counts, number_of) for weight, way, counts in data.placed]
    sources += [source for labels in data.labels for source in _graded(labels, number_of)]
    sources = [source for source in sources if len(source.rows)]
    network = _Network(torch.from_numpy(name_vectors(vectors, names)).float())
    log_commonness = torch.tensor([commonness.get(name, 0) + 0.5 for name in names]).log()

    def loss_of(_: int) -> Tensor:
        encoded = network()
        loss = (encoded[:, codes.COMMONNESS] - log_commonness).square().mean() + _OWN_DECAY * network.own.square().sum()
        return torch.stack([loss, *(source.weight * _loss(source, encoded) for source in sources)]).sum()

    fit(network, range(STEPS), loss_of, epochs=1, rate=6e-3)
    with torch.no_grad():
        arrays = {f"tower.{name}": weights.half().numpy() for name, weights in network.tower.items()}
        encoded = network().double().numpy()
    is_anchor, terms = np.array([name in everyday for name in names]), vectors(names).astype(np.float64)
    is_loose = ~is_anchor & ~np.isin(names, list(_labelled_names(data)))
    encoded[is_loose] = anchored(encoded[is_loose], terms[is_loose], encoded[is_anchor], terms[is_anchor])
    arrays |= {"names": pack_words(names), "codes": encoded.astype(np.float16), "everyday": np.flatnonzero(is_anchor)}
    arrays["grounds"] = np.flatnonzero([name in grounds for name in names])
    return arrays | {"calibration": _calibration(arrays, vectors)}


def with_scene_codes(arrays: Arrays, vectors: TermVectors) -> Arrays:
    """Working them out would take a tenth of a query's time, and of mining a small file."""
    prior, names = Prior(arrays, lambda: vectors), unpack_words(arrays["objects"])
    parts = [prior.scene_codes(names[start : start + _NAMES]) for start in range(0, len(names), _NAMES)]
    return arrays | {"scene_codes": np.concatenate(parts).astype(np.float16)}


def _chosen_names(data: PriorData) -> list[str]:
    """Those that the sources say most about, each source having its weight to share out."""
    attention: defaultdict[str, float] = defaultdict(float)
    for weight, counts in data.together:
        total = sum(counts.values())
        for (name, _), count in counts.items():
            attention[name] += weight * count / total
    return sorted((_labelled_names(data) | set(heapq.nlargest(_NAMES, attention, key=attention.__getitem__))) - {""})


def _labelled_names(data: PriorData) -> set[str]:
    return {name for labels in data.labels for grades in labels.grades.values() for pair in grades for name in pair}


def _table(values: Mapping[Pair, float], number_of: Mapping[str, int], blank: float) -> tuple[Tensor, Tensor, Tensor]:
    known = [
        (number_of[a], number_of[b], v) for (a, b), v in values.items() if a != b and a in number_of and b in number_of
    ]
    cells = torch.tensor(known, dtype=torch.float64).reshape(-1, 3)
    (rows, row_places), (columns, column_places) = (
        cells[:, side].long().unique(return_inverse=True) for side in (0, 1)
    )
    table = torch.full((len(rows), len(columns)), blank)
    table[row_places, column_places] = cells[:, 2].float()
    return rows, columns, table


def _counted(weight: float, way: Way | None, counts: Mapping[Pair, float], number_of: Mapping[str, int]) -> _Source:
    return _Source.of(weight, way, _table({p: n for p, n in counts.items() if n}, number_of, 0.0), is_counts=True)


def _graded(labels: Labels, number_of: Mapping[str, int]) -> list[_Source]:
    if not labels.is_complete:
        return [
            _Source.of(labels.weight, way, _table(own, number_of, -1.0), False) for way, own in labels.grades.items()
        ]
    things = torch.tensor(sorted({number_of[a] for own in labels.grades.values() for a, _ in own if a}))
    # Some other names join the grounds, to teach that most things hold nothing.
    listed = {number_of[b] for own in labels.grades.values() for _, b in own if b}
    grounds = torch.tensor(sorted(listed.union(range(0, len(number_of), 6))))
    sources = []
    for way, grades in labels.grades.items():
        rows, columns, table = _table(grades, number_of, 0.0)
        targets = torch.zeros(len(things), len(number_of))
        targets[torch.searchsorted(things, rows)[:, None], columns] = table
        sources.append(_Source.of(labels.weight, way, (things, grounds, targets[:, grounds]), False))
    return sources


def _loss(source: _Source, encoded: Tensor) -> Tensor:
    chosen = torch.multinomial(source.row_chances, _ROWS_A_STEP * (1 + 2 * (source.way is None)), replacement=True)
    rows, columns, targets = encoded[source.rows[chosen]], encoded[source.columns], source.targets[chosen]
    if source.way is None:
        logits = codes.lifts(rows, columns)
    else:
        on, inside = (codes.affinities if source.is_counts else codes.placing_logits)(rows, columns)
        logits = torch.maximum(on, inside) if source.way == "either" else {"on": on, "in": inside}[source.way]
    if not source.is_counts:
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, (targets >= 0).float(), reduction="sum"
        )
        return losses / len(rows) / 4
    # What is popular in this source is given, so the codes learn only what departs from it.
    logits = logits + source.popularity
    logits = logits.masked_fill(source.rows[chosen, None] == source.columns, -1e4)
    return nn.functional.cross_entropy(logits, targets / targets.sum(dim=1, keepdim=True))


def _calibration(arrays: Arrays, vectors: TermVectors) -> NDArray[np.float64]:
    """The slope and bias that best give the model-labelled pairs."""
    firsts, seconds, labels = zip(*(fields for _, fields in read_table(_LABELLED_PAIRS)), strict=True)
    # A gentle slope loses nothing to rounding.
    chances = Prior(arrays | {"calibration": np.array([0.1, 0])}, lambda: vectors).of_pairs(firsts, seconds)
    model = LogisticRegression(C=100).fit(10 * logit(chances / CEILING)[:, None], labels)
    return np.array([*model.coef_[0], *model.intercept_])
