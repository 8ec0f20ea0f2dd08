"""Table 2 of Xu, Lin and Zhu: whether a sentence puts two objects near each other."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nearkb.models.classifier import AnyClassifier
from nearkb.models.evaluation.figures import Table, precision_recall_f, with_interval
from nearkb.models.extract import Extractor
from nearkb.models.paper.drnn import Categories, Drnn
from nearkb.models.paper.features import GROUPS
from nearkb.models.paper.lstm import Lstm
from nearkb.models.paper.parsing import Instance, Parser
from nearkb.models.paper.sequences import READINGS
from nearkb.models.paper.svm import Svm
from nearkb.models.questions import classify_rows, pose_questions
from nearkb.models.seed import SEED
from nearkb.models.training.labelled import LabelledSentence, Split
from nearkb.models.training.questions import labelled_questions

logger = logging.getLogger(__name__)

_FIGURES = ("accuracy (95%)", "P", "R", "F1")
_CALIBRATION_BINS = 10
_Trainer = Callable[[Sequence[Instance], Sequence[bool]], Svm | Lstm | Drnn]


def classifier_table(extractor: Extractor, classifier: AnyClassifier, sets: dict[str, list[LabelledSentence]]) -> Table:
    """As `nearkb classify` answers: a sentence in which an object is not found is "not near"."""
    rows = []
    for name, labelled in sets.items():
        confidences = np.array([p or 0.0 for p in classify_rows(extractor, classifier, [row[:3] for row in labelled])])
        truth = np.array([row.near for row in labelled])
        rows.append([name, len(truth), *_figures(truth, confidences), _calibration_error(truth, confidences)])
    return Table("The classifier in use", ("set", "rows", *_FIGURES, "calibration error"), rows)


def paper_table(title: str, split: Split, extractor: Extractor, parser: Parser, categories: Categories) -> Table:
    """Each of the paper's methods, trained on the split's first part."""
    train, test = split
    questions, labels = zip(*labelled_questions(extractor, train), strict=True)
    asked = pose_questions(extractor, [row[:3] for row in test])
    training, testing = parser(questions), parser([question for question in asked if question])
    truth = np.array([row.near for row in test])
    rows = [
        ["Random", *_figures(truth, np.random.default_rng(SEED).random(len(test)))],
        ["Majority", *_figures(truth, np.full(len(test), np.mean(labels)))],
    ]
    for name, trained in _methods(categories):
        logger.info("training %s", name)
        answers = iter(trained(training, labels).predict(testing))
        rows.append([name, *_figures(truth, np.array([next(answers) if question else 0.0 for question in asked]))])
    return Table(title, ("method", *_FIGURES), rows)


def _methods(categories: Categories) -> Iterator[tuple[str, _Trainer]]:
    yield "SVM", Svm.trained
    for left_out in GROUPS:
        yield f"SVM(-{left_out})", partial(Svm.trained, groups=[group for group in GROUPS if group != left_out])
    yield "DRNN", partial(Drnn, categories=categories)
    for reading in READINGS:
        yield f"LSTM+{reading}", partial(Lstm.trained, reading=reading)


def _figures(truth: NDArray[np.bool_], confidences: NDArray[np.float64]) -> list[object]:
    said = confidences > 0.5
    return [with_interval(np.mean, said == truth), *precision_recall_f(truth, said)]


def _calibration_error(truth: NDArray[np.bool_], confidences: NDArray[np.float64]) -> float:
    """The mean gap between confidence and the share that is true, over ten bins."""
    bins = (confidences * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - truth)).sum() / len(truth))
