"""Trains the small classifier that ships on a teacher's confidences, tunes it on labels, and calibrates it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, cast

import numpy as np
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from nearkb.models.common.graphs import graph_beside
from nearkb.models.common.seed import SEED
from nearkb.models.relation.inputs import PADDING, UNKNOWN
from nearkb.models.relation.network import Network
from nearkb.models.relation.on_torch import TorchClassifier
from nearkb.models.relation.protocol import Question, confidences, group_by_length
from nearkb.training.fitting import fit, save_weights
from nearkb.training.graphs import export_graph

WIDTH = 128
LAYERS = 2
EPOCHS = 8
_WORDS = 30_000
_WORD_DROPOUT = 0.04
# Users' objects are often words that the student never saw.
_OBJECT_DROPOUT = 0.06
# A few labelled rows are repeated, so that they are not lost among the rehearsed sentences.
_LEAST_TUNING_ROWS = 2_000

_RELATION_EPOCHS = 4
_NEW_WORDS = 4_000
UNTAUGHT = -1
"""In place of a nearness or a placing that a lesson does not know."""


class Lesson(NamedTuple):
    question: Question
    nearness: Sequence[float]
    placings: Sequence[int]
    trust: Sequence[float] = ()
    """The weight of each placing, if it is not 1."""

    @classmethod
    def of_nearness(cls, question: Question, nearness: Sequence[float]) -> "Lesson":
        return cls(question, nearness, [UNTAUGHT] * len(nearness))


def common_words(questions: Sequence[Question]) -> list[str]:
    counts = Counter(word for question in questions for word in question.words)
    return [word for word, _ in counts.most_common(_WORDS)]


def distil(lessons: Sequence[Lesson], words: list[str], word_vectors: Tensor) -> TorchClassifier:
    torch.manual_seed(SEED)
    network = Network(len(words) + UNKNOWN + 1, WIDTH, LAYERS)
    nn.init.normal_(network.words.weight, std=0.1)
    nn.init.normal_(network.tags.weight, std=0.1)
    nn.init.normal_(network.head.gap.weight, std=0.1)
    network.words.weight.data[UNKNOWN + 1 :] = 0.3 * word_vectors.cpu()
    return _teach(TorchClassifier(network, words, word_vectors.device.type), lessons, 16_000, EPOCHS, rate=2e-3)


def teach_relations(student: TorchClassifier, lessons: Sequence[Lesson]) -> TorchClassifier:
    torch.manual_seed(SEED)
    for layer in student.network.head.relate:
        cast(nn.Linear, layer).reset_parameters()
    return _teach(_with_new_words(student, lessons), lessons, 4_000, _RELATION_EPOCHS, rate=1.5e-3)


def tune(student: TorchClassifier, labelled: Sequence[Lesson], rehearsed: Sequence[Question]) -> TorchClassifier:
    """Learn the labels and their new words, while keeping the present answers to `rehearsed`."""
    torch.manual_seed(SEED)
    lessons = list(labelled) * max(1, _LEAST_TUNING_ROWS // len(labelled))
    lessons += _as_answered(student, rehearsed)
    return _teach(_with_new_words(student, labelled), lessons, 2_000, 3, 3e-4)


def _as_answered(student: TorchClassifier, questions: Sequence[Question]) -> list[Lesson]:
    answers = zip(questions, student.verdicts(questions), strict=True)
    return [Lesson(question, [near for near, _ in own], [placing for _, placing in own]) for question, own in answers]


def _with_new_words(student: TorchClassifier, lessons: Sequence[Lesson]) -> TorchClassifier:
    known = set(student.words)
    counts = Counter(word for lesson in lessons for word in lesson.question.words if word not in known)
    new_words = [word for word, _ in counts.most_common(_NEW_WORDS)]
    table = student.network.words.weight.detach()
    grown = torch.cat([table, table[UNKNOWN].expand(len(new_words), -1)])
    student.network.words = nn.Embedding.from_pretrained(grown, freeze=False)
    return TorchClassifier(student.network, [*student.words, *new_words], student.device)


def calibrate(student: TorchClassifier, held_out: Sequence[tuple[Question, bool]]) -> None:
    """Platt's scaling, folded into the last layer."""
    questions, labels = zip(*held_out, strict=True)
    logits = logit(np.clip(confidences(student, questions), 1e-6, 1 - 1e-6))
    scaling = LogisticRegression(C=100).fit(logits, labels)
    slope, intercept = scaling.coef_.item(), scaling.intercept_.item()
    weight, bias = student.network.head.decide[-1].parameters()
    weight.data *= slope
    bias.data = slope * bias.data + intercept


def save(student: TorchClassifier, path: Path) -> None:
    network = student.network
    shape = {"width": str(network.words.embedding_dim), "layers": str(len(network.layers))}
    save_weights(network, path, shape | {"kind": "student", "words": "\n".join(student.words)})
    export_student(path)


def export_student(weights: Path) -> None:
    student = TorchClassifier.load(weights, "cpu")
    example = [Question(["cup"] * length, "a" * length, [(0, 1), (0, 2)]) for length in (5, 6, 7)]
    export_graph(student.network, student.tensors(example), (2, 2, 1), graph_beside(weights))


def _teach(
    student: TorchClassifier, lessons: Sequence[Lesson], batch_tokens: int, epochs: int, rate: float
) -> TorchClassifier:
    lessons = Random(SEED).sample(lessons, len(lessons))
    groups = group_by_length([lesson.question for lesson in lessons], batch_tokens)
    batches = [_batch(student, [lessons[index] for index in group]) for group in groups]

    def loss_of(batch: list[Tensor]) -> Tensor:
        words, tags, pairs, nearness, placings, weights = batch
        chance = (words != PADDING) * _WORD_DROPOUT
        chance[pairs[:, :1], pairs[:, 1:]] = _OBJECT_DROPOUT
        logits = student.network(words.masked_fill(torch.rand_like(chance) < chance, UNKNOWN), tags, pairs)
        near_loss = nn.functional.binary_cross_entropy_with_logits(logits[:, 0], nearness, (nearness >= 0).float())
        placing_losses = nn.functional.cross_entropy(logits[:, 1:], placings, ignore_index=UNTAUGHT, reduction="none")
        return near_loss + (placing_losses * weights).mean()

    fit(student.network, batches, loss_of, epochs, rate)
    return student


def _batch(student: TorchClassifier, lessons: Sequence[Lesson]) -> list[Tensor]:
    nearness = [float(near) for lesson in lessons for near in lesson.nearness]
    placings = [placing for lesson in lessons for placing in lesson.placings]
    weights = [weight for lesson in lessons for weight in lesson.trust or [1.0] * len(lesson.placings)]
    targets = (torch.tensor(each, device=student.device) for each in (nearness, placings, weights))
    return [*student.tensors([lesson.question for lesson in lessons]), *targets]
