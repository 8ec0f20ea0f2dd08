"""Runs a network through ONNX Runtime. Its graph, which torch exported, takes its weights from a safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from nearkb.models.common import shipped


def read_metadata(weights: Path) -> dict[str, str]:
    with safe_open(weights, "np") as file:
        return dict(file.metadata() or {})


def load_weights(weights: Path) -> dict[str, NDArray[Any]]:
    arrays = load_file(weights)
    if weights.name == shipped.CLASSIFIER and not any(".relate." in name for name in arrays):
        # Release 0.1's classifier has no layers for relations. With zeros for them, it states none.
        current = load_file(shipped.FOLDER / weights.name)
        arrays |= {name: np.zeros_like(array) for name, array in current.items() if ".relate." in name}
    return arrays


def graph_beside(weights: Path) -> Path:
    return weights.with_suffix(".onnx")


class Graph:
    def __init__(self, weights: Path, name: str = "") -> None:
        """By default, the graph's file is named like that of the weights. It gets those weights that it names."""
        graph = shipped.file(weights.parent, name or graph_beside(weights).name).read_bytes()
        arrays = {key: each.astype(np.float32) for key, each in load_weights(weights).items() if key.encode() in graph}
        # The table of words is an input of the graph, so that tuning can add rows to it.
        self._tables = {name: arrays.pop(name) for name in shipped.GROWING_WEIGHTS if name in arrays}

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # work scales by process
        options.enable_mem_pattern = False  # each batch has its own shape
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays.values()))
        options.add_external_initializers(list(arrays), values)
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers={"SkipLayerNormFusion"},  # slower than the two steps that it joins
        )

    def __call__(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        output: NDArray[np.float32] = self._session.run(None, inputs | self._tables)[0]
        return output
