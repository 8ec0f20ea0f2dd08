"""The shipped classifier on a processor, through ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nearkb.models.common.graphs import Graph, read_metadata
from nearkb.models.relation.inputs import InputBuilder
from nearkb.models.relation.protocol import Question, Verdict, by_question, group_by_length

# Padded tokens in one pass, whose activations then stay in the processor's cache.
_GROUP_TOKENS = 1_024


class OnnxClassifier:
    device = "cpu"

    def __init__(self, weights: Path) -> None:
        self._graph, self._inputs = Graph(weights), InputBuilder(read_metadata(weights)["words"].split("\n"))

    def verdicts(self, questions: Sequence[Question]) -> list[list[Verdict]]:
        groups = list(group_by_length(questions, _GROUP_TOKENS))
        logits = [self._graph(**self._inputs([questions[index] for index in group])._asdict()) for group in groups]
        return by_question(questions, groups, np.concatenate(logits)) if logits else []
