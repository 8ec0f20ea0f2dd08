"""Trains the small classifier that ships, on a teacher's confidences."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from nearkb.models.classifier import Classifier, Question, group_by_length
from nearkb.models.network import PADDING, UNKNOWN, Inputs, Network
from nearkb.models.training.fitting import SEED, fit, save_weights

WIDTH = 128
LAYERS = 2
EPOCHS = 8
_WORDS = 30_000
_BATCH_TOKENS = 16_000
_WORD_DROPOUT = 0.04
# Users' objects are often words that the student never saw.
_OBJECT_DROPOUT = 0.06


def common_words(questions: Sequence[Question]) -> list[str]:
    counts = Counter(word for question in questions for word in question.words)
    return [word for word, _ in counts.most_common(_WORDS)]


def train_student(
    lessons: Sequence[tuple[Question, Tensor]], words: list[str], word_vectors: Tensor, path: Path
) -> None:
    torch.manual_seed(SEED)
    device = word_vectors.device
    network = Network(len(words) + UNKNOWN + 1, WIDTH, LAYERS)
    nn.init.normal_(network.words.weight, std=0.1)
    nn.init.normal_(network.tags.weight, std=0.1)
    nn.init.normal_(network.head.gap.weight, std=0.1)
    network.words.weight.data[UNKNOWN + 1 :] = 0.3 * word_vectors.cpu()
    student = Classifier(network, words, device)

    lessons = Random(SEED).sample(lessons, len(lessons))
    batches = [
        (student.encode([lessons[i][0] for i in group]), torch.cat([lessons[i][1] for i in group]).to(device))
        for group in group_by_length([question for question, _ in lessons], _BATCH_TOKENS)
    ]

    def loss_of(batch: tuple[Inputs, Tensor]) -> Tensor:
        inputs, targets = batch
        chance = (inputs.words != PADDING) * _WORD_DROPOUT
        chance[inputs.pairs[:, :1], inputs.pairs[:, 1:]] = _OBJECT_DROPOUT
        hidden = inputs._replace(words=inputs.words.masked_fill(torch.rand_like(chance) < chance, UNKNOWN))
        return nn.functional.binary_cross_entropy_with_logits(network(hidden), targets)

    fit(network, batches, loss_of, EPOCHS, rate=2e-3)
    save_weights(network, path, {"width": str(WIDTH), "layers": str(LAYERS), "words": "\n".join(words)})
