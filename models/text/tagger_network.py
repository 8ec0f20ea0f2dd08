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
        # The token before the first is the last, which is a separator.
        tokens = torch.arange(forms.shape[0])
        windows = torch.stack([tokens.roll(1), tokens, tokens.roll(-1)], dim=1)
        (first_norm, first_window), *layers = zip(self.norms, self.windows, strict=True)

        # Separators pass nothing on, so a sentence's tags do not depend on its neighbours.
        passes = is_word[:, None].float()
        states = self.dropout(sum(map(self.embedding, rows.unbind(1))))
        # What a form adds to the first layer needs no context, so it is worked out once for all its tokens.
        normed = first_norm(states) * passes
        left, middle, right = (normed @ weight.T for weight in cast(Tensor, first_window.weight).split(_WIDTH, dim=1))
        terms = zip((left, middle + first_window.bias, right), (forms.roll(1), forms, forms.roll(-1)), strict=True)
        left, middle, right = (term.index_select(0, chosen) for term, chosen in terms)
        states, passes = states.index_select(0, forms) + (left + middle + right).relu(), passes.index_select(0, forms)

        is_exported = torch.onnx.is_in_onnx_export()
        if is_exported:
            windows = torch.where(is_word[forms][windows], windows, forms.shape[0])
        for norm, window in layers:
            if is_exported:
                states = states + _window_in_bytes(states, windows, norm, window).relu()
            else:
                states = states + window(nn.functional.embedding(windows, norm(states) * passes).flatten(1)).relu()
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
