"""A small part-of-speech tagger: hashed word features and a few window layers, with no padding."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn

from nearkb.models.linear import Linear
from nearkb.models.text.tags import PENN_TAGS
from nearkb.models.text.tokens import Tokens

_WIDTH = 64
_LAYERS = 4
# The norm is hashed twice, so that two words rarely share both rows.
_FEATURE_COLUMNS = [0, 0, 1, 2, 3]
_HASH_SHIFTS = np.array([0, 32, 0, 0, 0], dtype=np.uint64)
_TABLE_ROWS = np.array([16_381, 16_369, 251, 4_093, 509], dtype=np.uint64)
# Activations of this many tokens stay in the processor's cache.
_BLOCK_TOKENS = 1_024 - 2 * _LAYERS


def feature_rows(tokens: Tokens) -> Tensor:
    """The embedding rows that stand for each token."""
    rows = (tokens.features[:, _FEATURE_COLUMNS] >> _HASH_SHIFTS) % _TABLE_ROWS
    return torch.from_numpy((rows + np.cumsum(_TABLE_ROWS) - _TABLE_ROWS).astype(np.int64)).contiguous()


class Tagger(nn.Module):
    def __init__(self, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(int(_TABLE_ROWS.sum()), _WIDTH, mode="sum")
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(_LAYERS))
        self.windows = nn.ModuleList(Linear(3 * _WIDTH, _WIDTH, "relu") for _ in range(_LAYERS))
        self.dropout = nn.Dropout(dropout)
        self.output = Linear(_WIDTH, len(PENN_TAGS))

    @classmethod
    def load(cls, path: Path) -> "Tagger":
        tagger = cls()
        tagger.load_state_dict(load_file(path))
        return tagger.eval()

    def forward(self, rows: Tensor, is_separator: Tensor) -> Tensor:
        states = self.dropout(self.embedding(rows))
        # Separators pass nothing on, so a sentence's tags do not depend on its neighbours.
        separators = is_separator.nonzero().squeeze(1)
        for norm, window in zip(self.norms, self.windows, strict=True):
            padded = nn.functional.pad(norm(states).index_fill_(0, separators, 0), (0, 0, 1, 1))
            states = states + window(torch.cat([padded[:-2], padded[1:-1], padded[2:]], dim=1))
        logits: Tensor = self.output(states)
        return logits

    @torch.inference_mode()
    def tag(self, tokens: Tokens) -> NDArray[np.intp]:
        """Each token's index in `PENN_TAGS`."""
        rows, is_separator = feature_rows(tokens), torch.from_numpy(tokens.is_separator)
        tags = np.empty(len(rows), dtype=np.intp)
        for start in range(0, len(rows), _BLOCK_TOKENS):
            margin = min(start, _LAYERS)
            block = slice(start - margin, start + _BLOCK_TOKENS + _LAYERS)
            logits = self(rows[block], is_separator[block]).numpy()
            tags[start : start + _BLOCK_TOKENS] = logits[margin : margin + _BLOCK_TOKENS].argmax(axis=1)
        return tags
