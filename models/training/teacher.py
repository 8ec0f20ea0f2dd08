"""The classifier's teacher: an entailment model, fine-tuned to judge that two objects are near."""

import logging
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from nearkb.models.classifier import Question, group_by_length
from nearkb.models.training.fitting import SEED, fit

logger = logging.getLogger(__name__)

_HYPOTHESIS = "the {} and the {} are close to each other ."
_BATCH_ROWS = 32
_EPOCHS = 3
_SMOOTHING = 0.04
_LABELLING_TOKENS = 12_000


class Teacher:
    def __init__(self, name: str, device: torch.device) -> None:
        self._device = device
        # This transformers release decorates DeBERTa with torch.jit.script, which torch 2.16 lacks.
        vars(torch.jit).setdefault("script", lambda function: function)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self._model: Any = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).to(device)
        self._entailed = self._model.config.label2id["entailment"]

    def fine_tune(self, labelled: Sequence[tuple[Question, bool]]) -> None:
        torch.manual_seed(SEED)
        rows = Random(SEED).sample(labelled, len(labelled))

        def loss_of(batch: Sequence[tuple[Question, bool]]) -> Tensor:
            targets = torch.tensor([abs(near - _SMOOTHING) for _, near in batch], device=self._device)
            logits = self._logits([question for question, _ in batch])
            return nn.functional.binary_cross_entropy_with_logits(logits, targets)

        batches = [rows[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS)]
        fit(self._model, batches, loss_of, _EPOCHS, rate=2e-5)

    @torch.no_grad()
    def confidences(self, questions: Sequence[Question]) -> list[Tensor]:
        """For each question, one confidence a pair."""
        answers = [torch.empty(0)] * len(questions)
        for number, group in enumerate(group_by_length(questions, _LABELLING_TOKENS)):
            asked = [questions[index] for index in group]
            confidences = self._logits(asked).sigmoid().cpu().split([len(question.pairs) for question in asked])
            for index, answer in zip(group, confidences, strict=True):
                answers[index] = answer
            if number % 200 == 0:
                logger.info("labelling sentences of %d tokens", len(asked[0].words))
        return answers

    def word_vectors(self, words: Sequence[str], width: int) -> Tensor:
        """The teacher's own view of each word, reduced to `width` dimensions of unit variance."""
        table = self._model.get_input_embeddings().weight.detach()
        pieces = self._tokenizer(list(words), add_special_tokens=False).input_ids
        vectors = torch.stack([table[ids or [self._tokenizer.unk_token_id]].mean(dim=0) for ids in pieces])
        reduced = torch.pca_lowrank(nn.functional.normalize(vectors), q=width, niter=6)[0]
        whitened: Tensor = reduced / reduced.std()
        return whitened

    def _logits(self, questions: Sequence[Question]) -> Tensor:
        premises = [" ".join(question.words) for question in questions for _ in question.pairs]
        hypotheses = [_HYPOTHESIS.format(q.words[a], q.words[b]) for q in questions for a, b in q.pairs]
        encoded = self._tokenizer(premises, hypotheses, padding=True, return_tensors="np")
        inputs = {name: torch.from_numpy(array).to(self._device) for name, array in encoded.items()}
        with torch.autocast("cuda", torch.bfloat16, enabled=self._device.type == "cuda"):
            classes: Tensor = self._model(**inputs).logits.float()
        others = [label for label in range(classes.shape[1]) if label != self._entailed]
        return classes[:, self._entailed] - classes[:, others].logsumexp(dim=1)
