"""How well each layer ranks what shares a scene and where things are, against labels that trained nothing."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold

from nearkb.kb.lookup import Lookup
from nearkb.kb.names import Names
from nearkb.kb.ranking import Ranking
from nearkb.kb.store import Store
from nearkb.kb.totals import Totals
from nearkb.models.common.seed import SEED
from nearkb.models.prior.expecting import Prior
from nearkb.sources.tables import read_records
from nearkb.training.evaluation.figures import Table, with_interval
from nearkb.training.public_data import published

Scores = NDArray[np.float64]
_FOLDS = 3
_LEAST_PLACEMENTS, _LEAST_SHARE = 10, 0.1


class Task(NamedTuple):
    rows: list[str]
    columns: list[str]
    labels: NDArray[np.int64]
    """1, 0, or -1 where there is none."""
    is_where: bool

    @classmethod
    def of(cls, labels: Mapping[tuple[str, str], bool], is_where: bool, blank: int = -1) -> "Task":
        rows, columns = (sorted({pair[side] for pair in labels}) for side in (0, 1))
        return cls(rows, columns, np.array([[labels.get((a, b), blank) for b in columns] for a in rows], int), is_where)

    def precisions(self, scores: Scores) -> list[float]:
        """The average precision for each row that has a true column. Tied columns share their rank."""
        rows = ((labels[labels >= 0], own[labels >= 0]) for labels, own in zip(self.labels, scores, strict=True))
        return [float(average_precision_score(labels, own)) for labels, own in rows if labels.any()]

    def figure(self, scores: Scores) -> str:
        return with_interval(np.mean, self.precisions(scores))


def together(data: Path | None, name: str) -> Task:
    rows = read_records(published(data, f"spatial/{name}_together.tsv"))
    return Task.of({(r[a], r[b]): r["label"] == "1" for r in rows for a, b in ("ab", "ba")}, is_where=False)


def housekeep_rooms(data: Path | None) -> Task:
    rows = read_records(published(data, "spatial/housekeep_rooms.tsv"))
    return Task.of({(row["object"], row["room"]): row["label"] == "1" for row in rows if row["room"] != "room"}, True)


def procthor_receptacles(data: Path | None) -> Task:
    rows = [
        row for row in read_records(published(data, "spatial/procthor_placements.tsv")) if row["kind"] == "receptacle"
    ]
    totals = {
        name: sum(float(r["weight"]) for r in rows if r["object"] == name) for name in {r["object"] for r in rows}
    }
    shares = {(r["object"], r["place"]): float(r["weight"]) / (totals[r["object"]] or 1) for r in rows}
    labels = {pair: share >= _LEAST_SHARE for pair, share in shares.items() if totals[pair[0]] >= _LEAST_PLACEMENTS}
    return Task.of(labels, is_where=True, blank=0)


class Layers:
    """Each way to rank a task, from one KB."""

    def __init__(self, task: Task, store: Store, names: Names) -> None:
        self._task, self._base, self._prior = task, Lookup(store), names.prior
        self._rows, self._columns = (
            [names.readable(self._base, typed) or typed for typed in side] for side in (task.rows, task.columns)
        )

    def all(self) -> dict[str, Scores]:
        rates = np.ma.masked_less(self._task.labels, 0).mean(axis=0).filled(0)
        vectors = self._prior.vectors
        return {
            "one answer for all objects, from the labels": np.tile(rates, (len(self._rows), 1)),
            "the names' cosine": (vectors(self._task.rows) @ vectors(self._task.columns).T).astype(np.float64),
            "the prior": self.prior(self._prior),
            "plain counts": self.counts(lambda totals, *_: totals.f0),
            "classified counts": self.counts(self._classified),
            "the score": self.score(),
        }

    def prior(self, prior: Prior) -> Scores:
        sides = self._rows, self._columns
        return prior.placed(*sides)[0] if self._task.is_where else prior.together(*sides)

    def score(self) -> Scores:
        rows, columns = (sorted(set(side)) for side in (self._rows, self._columns))
        scores = Ranking(self._base, self._prior).matrix(rows, columns, self._task.is_where)
        return scores[np.ix_(np.searchsorted(rows, self._rows), np.searchsorted(columns, self._columns))]

    def counts(self, count: Callable[[Totals, str, str], float]) -> Scores:
        """For scenes, as a share of the column's mentions, without which the commonest objects would come first."""
        scores = np.zeros(self._task.labels.shape)
        for row, name in zip(scores, self._rows, strict=True):
            totals = self._base.totals(name, self._columns)
            row[:] = [count(totals[other], name, other) if other in totals else 0 for other in self._columns]
        mentions = np.array([self._base.sentences(name) or 1 for name in self._columns])
        return scores if self._task.is_where else scores / np.sqrt(mentions)

    def _classified(self, totals: Totals, row: str, column: str) -> float:
        return sum(totals.placed(row, column)) if self._task.is_where else totals.f1


def layers_table(title: str, columns: Mapping[str, tuple[Task, Mapping[str, Scores]]]) -> Table:
    rankings = list(next(iter(columns.values()))[1])
    rows = [[ranking, *(task.figure(scores[ranking]) for task, scores in columns.values())] for ranking in rankings]
    return Table(title, ("ranking", *(f"{name}: MAP (95%)" for name in columns)), rows)


def in_folds(task: Task, layers: Layers, trained_without: Callable[[Sequence[str]], Prior]) -> Scores:
    """Each object's scores, by a prior that never saw its labels."""
    scores = np.zeros(task.labels.shape)
    for _, held_out in KFold(_FOLDS, shuffle=True, random_state=SEED).split(task.rows):
        scores[held_out] = layers.prior(trained_without([task.rows[row] for row in held_out]))[held_out]
    return scores
