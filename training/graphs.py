"""Exports a network's graph for ONNX Runtime, without its weights, which stay in their safetensors file."""

import inspect
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from nearkb.models.common import shipped

# The first with attention and rotary encoding as single operators.
_OPSET = 23


class _WeightsAsInputs(nn.Module):
    """The exporter would fold constant weights into the graph, under new names."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self._call = partial(torch.func.functional_call, network)

    def forward(self, weights: dict[str, Tensor], inputs: tuple[Tensor, ...]) -> Tensor:
        output: Tensor = self._call(weights, inputs)
        return output


def export_graph(network: nn.Module, example: Sequence[Tensor], free_axes: Sequence[int], path: Path) -> None:
    """`free_axes` says, for each argument of the network, how many of its first axes may have any size."""
    weights = {name: tensor.detach().cpu() for name, tensor in network.eval().state_dict().items()}
    any_size = torch.export.Dim.DYNAMIC
    shapes = (
        {name: {0: any_size} if name in shipped.GROWING_WEIGHTS else {} for name in weights},
        tuple(dict.fromkeys(range(count), any_size) for count in free_axes),
    )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the optional packages that are absent
    program = torch.onnx.export(
        _WeightsAsInputs(network).eval(),
        (weights, tuple(example)),
        input_names=[*weights, *inspect.signature(network.forward).parameters],
        dynamic_shapes=shapes,
        opset_version=_OPSET,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    used = {name for node in model.graph.node for name in node.input}
    for entry in [entry for entry in model.graph.input if entry.name in weights.keys() - shipped.GROWING_WEIGHTS]:
        model.graph.input.remove(entry)
        if entry.name in used:
            model.graph.initializer.append(_external(entry.name, weights[entry.name]))
    # These hold stack traces, with the paths of the machine that trained it.
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.value_info):
        part.ClearField("metadata_props")
    path.write_bytes(model.SerializeToString())


def _external(name: str, weights: Tensor) -> onnx.TensorProto:
    kinds = onnx.TensorProto
    tensor = kinds(name=name, dims=weights.shape, data_type=kinds.FLOAT, data_location=kinds.EXTERNAL)
    tensor.external_data.add(key="location", value=name)
    return tensor
