"""Gives each concept its URI or, if the concept space lacks it, the closest concept that the space has.

Searching the whole space would cost more than all the rest of extraction. A phrase is therefore compared
only with the best-attested concepts that end or begin as it does, and each word's closest was found in training.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from nearkb.models.arrays import Vectors
from nearkb.models.similarity.space import ConceptSpace
from nearkb.models.similarity.vectors import TermVectors, padded, sum_rows
from nearkb.schemas.events import Concept

_CLOSE_ENOUGH = 0.8
_GROUP_SIZE = 6
_MAX_REMEMBERED = 200_000
# The candidates' vectors for this many phrases stay in the processor's cache.
_BLOCK = 128

_Link = tuple[str | None, str | None, float | None]
_UNLINKED: _Link = None, None, None


class Linker:
    def __init__(self, space: ConceptSpace, vectors: TermVectors) -> None:
        self._space, self._vectors = space, vectors
        self._concept_vectors = sum_rows(vectors.table, space.terms)
        self._links: dict[str, _Link] = {}
        # An object is compared with concepts of the same head, and an event with phrases of the same noun or verb.
        groups = defaultdict(list)
        for row, concept in enumerate(space.concepts):
            first, _, others = concept.partition(" ")
            last = concept.rpartition(" ")[2]
            groups[last].append(row)
            if others:
                groups[f" {last}"].append(row)
                groups[f"{first} "].append(row)
        self._group_numbers = dict(zip(groups, range(1, len(groups) + 1), strict=True))
        self._groups = np.array([(rows[:_GROUP_SIZE] * _GROUP_SIZE)[:_GROUP_SIZE] for rows in [[0], *groups.values()]])

    def __call__(self, concepts: Sequence[Concept]) -> None:
        links = self._links
        if len(links) > _MAX_REMEMBERED:
            links.clear()
        keys = [concept.text if concept.kind == "object" else concept.text + " " for concept in concepts]
        found = list(map(links.get, keys))
        self._learn({key for key, link in zip(keys, found, strict=True) if link is None})
        for concept, key, link in zip(concepts, keys, found, strict=True):
            concept.uri, concept.closest, concept.similarity = link or links[key]

    def _learn(self, keys: set[str]) -> None:
        """An event's key ends in a space."""
        space, links, known, term_of = self._space, self._links, self._space.row_of.get, self._vectors.row_of.get
        phrases: list[str] = []
        terms: list[list[int]] = []
        groups: list[str] = []
        for key in keys:
            text = key.rstrip()
            head, is_complemented, complement = text.partition(" of ")
            if (row := known(f"{head} {complement}" if is_complemented else text)) is not None:
                links[key] = (space.uri(row), None, None) if space.is_conceptnet else self._link(row, 1.0)
            elif (term := term_of(text)) is not None:
                links[key] = self._link(int(space.closest[term]), float(space.closeness[term]))
            elif -1 in (rows := [term_of(word, -1) for word in f"{head} {complement}".split()]):
                links[key] = _UNLINKED
            else:
                last = head.rpartition(" ")[2]
                phrases.append(key)
                terms.append(rows)
                groups += (last, f" {last}") if key == text else (f" {last}", key[: key.find(" ") + 1])
        candidates = self._groups[list(map(self._group_numbers.get, groups, repeat(0)))].reshape(-1, 2 * _GROUP_SIZE)
        links.update(zip(phrases, self._closest(sum_rows(self._vectors.table, padded(terms)), candidates), strict=True))

    def _closest(self, vectors: Vectors, candidates: NDArray[np.intp]) -> Iterator[_Link]:
        similarities = np.empty(candidates.shape, dtype=np.float32)
        for start in range(0, len(vectors), _BLOCK):
            block = slice(start, start + _BLOCK)
            similarities[block] = np.vecdot(self._concept_vectors.take(candidates[block], axis=0), vectors[block, None])
        best = np.arange(len(vectors)), similarities.argmax(axis=1)
        return map(self._link, candidates[best].tolist(), similarities[best].tolist())

    def _link(self, row: int, similarity: float) -> _Link:
        return (None, self._space.concepts[row], round(similarity, 2)) if similarity >= _CLOSE_ENOUGH else _UNLINKED
