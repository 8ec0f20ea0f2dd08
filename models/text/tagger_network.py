"""The tagger's network: a few layers, each over a token and its two neighbours, with no padding."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from nearkb.models.text.tagger import REACH, TABLE_ROWS
from nearkb.models.text.tags import PENN_TAGS

_WIDTH = 64
# A normalised activation is hardly ever further from its mean.
_MAX_DEVIATIONS = 5
_BYTE_ZERO = 128
# With more, a processor without VNNI would overflow, and give other tags.
_WEIGHT_LEVELS = 63


class TaggerNetwork(nn.Module):
    def __init__(self, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(int(TABLE_ROWS.sum()), _WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(REACH))
        self.windows = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(REACH))
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(_WIDTH, len(PENN_TAGS))

    def forward(self, rows: Tensor, is_word: Tensor, forms: Tensor) -> Tensor:
        """Each token's logits. The arguments are the fields of `TaggerInputs`."""
        return self.read_context(self.read_forms(rows, is_word), is_word, forms)

    def read_forms(self, rows: Tensor, is_word: Tensor) -> Tensor:
        """All that needs no context: each form's state, and what it adds to the first layer from each side."""
        states = self.dropout(sum(map(self.embedding, rows.unbind(1))))
        # Separators pass nothing on, so a sentence's tags do not depend on its neighbours.
        normed, window = self.norms[0](states) * is_word[:, None], cast(nn.Linear, self.windows[0])
        left, middle, right = (normed @ weight.T for weight in window.weight.split(_WIDTH, dim=1))
        return torch.stack([states, left, middle + window.bias, right], dim=1).flatten(0, 1)

    def read_context(self, read: Tensor, is_word: Tensor, forms: Tensor) -> Tensor:
        # The token before the first is the last, which is a separator.
        own = (4 * forms, 4 * forms.roll(1) + 1, 4 * forms + 2, 4 * forms.roll(-1) + 3)
        states, left, middle, right = (read.index_select(0, rows) for rows in own)
        states, passes = states + (left + middle + right).relu(), is_word.index_select(0, forms)

        tokens, is_exported = torch.arange(forms.shape[0]), torch.onnx.is_in_onnx_export()
        tokens = torch.where(passes, tokens, forms.shape[0]) if is_exported else tokens
        windows = torch.stack([tokens.roll(1), tokens, tokens.roll(-1)], dim=1)
        for norm, window in zip(self.norms[1:], self.windows[1:], strict=True):
            if is_exported:
                added = _window_in_bytes(states, windows, norm, window)
            else:
                added = window(nn.functional.embedding(windows, norm(states) * passes[:, None]).flatten(1))
            states = states + added.relu()
        logits: Tensor = self.output(states)
        return logits


def _window_in_bytes(states: Tensor, windows: Tensor, norm: Any, window: Any) -> Tensor:
    """A layer in 8-bit integers, which is twice as fast. In `windows`, a separator is the row after the last.

    The scales come from the weights alone, so a token's tag does not depend on its batch.
    """
    steps = (_MAX_DEVIATIONS * norm.weight.abs() + norm.bias.abs()) / (_BYTE_ZERO - 1)
    weights = (window.weight * steps.repeat(3)).T
    scales = weights.abs().amax(dim=0) / _WEIGHT_LEVELS
    one, zero = torch.tensor(1.0), torch.tensor(_BYTE_ZERO, dtype=torch.uint8)
    normed = nn.functional.layer_norm(states, [_WIDTH], norm.weight / steps, norm.bias / steps)
    rounded = symbolic("QuantizeLinear", (normed, one, zero), dtype=torch.uint8, shape=normed.shape)
    gathered = nn.functional.embedding(windows, torch.cat([rounded, zero.expand(1, _WIDTH)])).flatten(1)
    inputs = gathered, (weights / scales).round().to(torch.int8), one, scales, zero, None, window.bias
    return symbolic("com.microsoft::MatMulIntegerToFloat", inputs, dtype=torch.float32, shape=states.shape, version=1)
