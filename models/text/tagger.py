"""Runs the part-of-speech tagger over hashed features of each word."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearkb.models.common import shipped
from nearkb.models.common.graphs import Graph
from nearkb.models.common.scans import Indexes, Mask
from nearkb.models.text.tokens import Tokens

REACH = 4
"""How many tokens on either side can change a tag: one for each layer."""
TABLE_ROWS = np.array([16_381, 16_369, 251, 4_093, 509], dtype=np.uint64)
# The norm is hashed twice, so that two words rarely share both rows.
_FEATURE_COLUMNS = [0, 0, 1, 2, 3]
_HASH_SHIFTS = np.array([0, 32, 0, 0, 0], dtype=np.uint64)
# Activations of this many tokens stay in the processor's cache.
_BLOCK_TOKENS = 2_040


class TaggerInputs(NamedTuple):
    rows: NDArray[np.int64]
    """For each distinct form of a word, the embedding rows that stand for it."""
    is_word: Mask
    """For each form, whether it is any but the separator."""
    forms: Indexes
    """Each token's form."""

    @classmethod
    def of(cls, tokens: Tokens) -> "TaggerInputs":
        rows = (tokens.features[:, _FEATURE_COLUMNS] >> _HASH_SHIFTS) % TABLE_ROWS + np.cumsum(TABLE_ROWS) - TABLE_ROWS
        is_word = np.ones(len(rows), dtype=np.bool_)
        is_word[tokens.forms[-1:]] = False
        return cls(rows.astype(np.int64, order="C"), is_word, tokens.forms)


class Tagger:
    def __init__(self, weights: Path) -> None:
        self._read_forms, self._read_context = Graph(weights, shipped.FORMS_GRAPH), Graph(weights)

    def tag(self, tokens: Tokens) -> Indexes:
        """Each token's index in `PENN_TAGS`."""
        (rows, is_word, forms), tags = TaggerInputs.of(tokens), np.empty(len(tokens.forms), dtype=np.intp)
        blocks = [slice(start, start + _BLOCK_TOKENS) for start in range(0, len(rows) or 1, _BLOCK_TOKENS)]
        read = np.concatenate([self._read_forms(rows=rows[block], is_word=is_word[block]) for block in blocks])
        for start in range(0, len(tags), _BLOCK_TOKENS):
            margin = min(start, REACH)
            block = slice(start - margin, start + _BLOCK_TOKENS + REACH)
            logits = self._read_context(read=read, is_word=is_word, forms=forms[block])
            tags[start : start + _BLOCK_TOKENS] = logits[margin : margin + _BLOCK_TOKENS].argmax(axis=1)
        return tags
