"""spaCy's tokenizer, run once over a whole batch of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, repeat
from operator import not_
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.attrs import LENGTH, LOWER, NORM, PREFIX, SHAPE, SPACY, SUFFIX
from spacy.util import compile_infix_regex

from nearkb.schemas.limits import MAX_WORD_CHARS

_SEPARATOR = "\n"
_COLUMNS = [LOWER, LENGTH, SPACY, NORM, PREFIX, SUFFIX, SHAPE]
# spaCy leaves "the shelf,--a cup" in one piece, and old books are full of it.
_DASH = r"""[,;:.!?"')](?=[,;:.!?"')]*(?:--|—))|--+|—|(?:(?<=--)|(?<=—))["'(]"""
_MAX_REMEMBERED_CHUNKS = 400_000
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Tokens:
    """The tokens of many sentences end to end, each sentence followed by a separator token."""

    words: NDArray[np.object_]
    """The distinct tokens, in lower case."""
    word_ids: NDArray[np.intp]
    features: NDArray[np.uint64]
    """Hashes of each token's norm, prefix, suffix and shape."""
    starts: NDArray[np.int64]
    """Character offsets within the token's own sentence."""
    ends: NDArray[np.int64]
    is_separator: NDArray[np.bool_]


class Tokenizer:
    """Asks spaCy about each space-separated chunk once, and remembers the answer.

    spaCy's own cache stops filling at the first contraction of a text, and inside a memory zone.
    """

    def __init__(self) -> None:
        self._forget()

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        """Tokenize non-empty sentences whose words are separated by single spaces."""
        if len(self._chunk_rows) > _MAX_REMEMBERED_CHUNKS:
            self._forget()
        chunks = f" {_SEPARATOR} ".join([*sentences, ""]).split(" ")[:-1]
        rows = list(map(self._chunk_rows.get, chunks, repeat(b"")))
        new = list(compress(range(len(rows)), map(not_, rows)))
        self._learn(list({chunks[index] for index in new}))
        for index in new:
            rows[index] = self._chunk_rows[chunks[index]]
        table = np.frombuffer(b"".join(rows), dtype=np.uint64).reshape(-1, len(_COLUMNS))

        strings = self._spacy.vocab.strings
        hashes, word_ids = np.unique(table[:, 0], return_inverse=True)
        words = np.array([strings[word] for word in hashes.tolist()], dtype=object)
        is_separator = table[:, 0] == strings[_SEPARATOR]
        lengths, spaces = table[:, 1].astype(np.int64), table[:, 2].astype(np.int64)
        next_offsets = np.cumsum(lengths + spaces)
        sentence_offsets = np.concatenate([[0], next_offsets[is_separator]])
        ends = next_offsets - spaces - sentence_offsets[np.cumsum(is_separator) - is_separator]
        return Tokens(words, word_ids, table[:, 3:], ends - lengths, ends, is_separator)

    def _learn(self, chunks: list[str]) -> None:
        if not chunks:
            return
        # Splitting affixes is quadratic in a chunk's length.
        bounded = (chunk if len(chunk) <= MAX_WORD_CHARS else "x" * len(chunk) for chunk in chunks)
        # Without a token between them, spaCy's special cases let one chunk change how the next is split.
        text = "".join(f"{chunk} {_SEPARATOR}" for chunk in bounded)
        table = self._spacy(text.translate(_PLAIN_QUOTES)).to_array(_COLUMNS)
        rows, start = table.tobytes(), 0
        for chunk, last in zip(chunks, np.flatnonzero(table[:, 2]).tolist(), strict=True):
            end = (last + 1) * table.strides[0]
            self._chunk_rows[chunk], start = rows[start:end], end + table.strides[0]

    def _forget(self) -> None:
        """Start afresh, since spaCy keeps every word that it has seen."""
        english: Any = spacy.blank("en")
        self._spacy = english.tokenizer
        # spaCy would also work out, for each new word, whether it is like a URL, a number and much else.
        getters = english.vocab.lex_attr_getters
        english.vocab.lex_attr_getters = {column: getters[column] for column in _COLUMNS if column in getters}
        self._spacy.infix_finditer = compile_infix_regex([_DASH, *english.Defaults.infixes]).finditer
        self._chunk_rows: dict[str, bytes] = {_SEPARATOR: self._spacy(_SEPARATOR).to_array(_COLUMNS).tobytes()}
