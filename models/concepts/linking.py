"""Gives each concept its URI or, if the concept space lacks it, the closest concept that the space has.

Searching the whole space would cost more than all the rest of extraction. A phrase is therefore compared
only with the best-attested concepts that end or begin as it does, and each word's closest was found in training.
"""

from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearkb.models.common.scans import Indexes, Mask, any_between, spans
from nearkb.models.concepts.found import Spellings
from nearkb.models.similarity.space import ConceptSpace
from nearkb.models.similarity.vectors import TermVectors, sum_rows
from nearkb.models.text.words import Texts, look_up

_CLOSE_ENOUGH = 0.8
_GROUP_SIZE = 6
# The candidates' vectors for this many phrases stay in the processor's cache.
_BLOCK = 64
_SIMILARITIES = np.array([*(hundredths / 100 for hundredths in range(101)), None])

_Similarities = NDArray[np.floating]


class Links(NamedTuple):
    """Every column has one entry per concept, which is None if the concept lacks that field."""

    uri: Texts
    closest: Texts
    similarity: NDArray[np.object_]


class Linker:
    def __init__(self, space: ConceptSpace, vectors: TermVectors) -> None:
        self._space, self._vectors = space, vectors
        # These and the URIs are worked out when they are first needed, since a short text needs few.
        self._concept_vectors = np.empty((len(space.concepts), vectors.table.shape[1]), dtype=np.float32)
        self._has_vector = np.zeros(len(space.concepts), dtype=np.bool_)
        # Row -1 stands for no match.
        self._concepts = np.array([*space.concepts, None])
        self._uris = np.full_like(self._concepts, None)
        self._has_uri = np.arange(len(self._uris)) == len(space.concepts)

        known = Spellings(space.concepts)
        terms, is_phrase = self._terms(known), known.stops - known.starts > 1
        self._ending_in = self._groups(terms[known.stops - 1])
        self._phrases_ending_in = self._groups(np.where(is_phrase, terms[known.stops - 1], -1))
        self._phrases_beginning_with = self._groups(np.where(is_phrase, terms[known.starts], -1))

    def __call__(self, spellings: Spellings, numbers: Indexes, is_event: Mask) -> Links:
        """`numbers` has each concept's number among the spellings."""
        _, distinct, copies = np.unique(2 * numbers + is_event, return_index=True, return_inverse=True)
        known, closest, similarity = self._search(spellings, numbers[distinct], is_event[distinct])
        if not self._space.is_conceptnet:
            # Without URIs, a known concept is reported as its own closest.
            closest[known >= 0], similarity[known >= 0] = known[known >= 0], 1
            known.fill(-1)
        is_close = similarity >= _CLOSE_ENOUGH
        hundredths = np.where(is_close, (100 * similarity).round().astype(np.intp), -1)
        closest[~is_close] = -1
        new = known[~self._has_uri[known]]
        self._uris[new], self._has_uri[new] = list(map(self._space.uri, new.tolist())), True
        return Links(self._uris[known[copies]], self._concepts[closest[copies]], _SIMILARITIES[hundredths[copies]])

    def _search(self, spellings: Spellings, numbers: Indexes, is_event: Mask) -> tuple[Indexes, Indexes, _Similarities]:
        """Each text's own row in the space, or else the closest row and its similarity."""
        space, texts = self._space, np.array(spellings.texts, dtype=object)[numbers]
        known = look_up(space.row_of, map(str.replace, texts.tolist(), repeat(" of "), repeat(" ")))
        closest, similarity = np.full_like(known, -1), np.zeros(len(known))
        unknown = np.flatnonzero(known < 0)
        terms = look_up(self._vectors.row_of, texts[unknown].tolist())
        whole, terms, phrases = unknown[terms >= 0], terms[terms >= 0], unknown[terms < 0]
        closest[whole], similarity[whole] = space.closest[terms], space.closeness[terms]
        closest[phrases], similarity[phrases] = self._closest(spellings, numbers[phrases], is_event[phrases])
        return known, closest, similarity

    def _closest(self, spellings: Spellings, numbers: Indexes, is_event: Mask) -> tuple[Indexes, _Similarities]:
        """An object is compared with concepts of the same head, and an event with phrases of the same noun or verb."""
        starts, stops, terms = spellings.starts[numbers], spellings.stops[numbers], self._terms(spellings)
        is_of = (np.array(spellings.vocabulary, dtype=object) == "of")[spellings.words]
        is_of[starts] = is_of[stops - 1] = False
        complements = np.append(np.flatnonzero(is_of), len(terms))
        heads = terms[np.minimum(stops, complements[complements.searchsorted(starts)]) - 1]
        first_group = np.where(is_event[:, None], self._phrases_beginning_with[terms[starts]], self._ending_in[heads])
        candidates = np.hstack([first_group, self._phrases_ending_in[heads]])
        if len(new := np.unique(candidates[~self._has_vector[candidates]])):
            self._concept_vectors[new] = sum_rows(self._vectors.table, self._space.terms[new])
            self._has_vector[new] = True

        owners, places = spans(starts, stops)
        summed = np.full((len(starts), (stops - starts).max(initial=1)), -1, dtype=np.int32)
        summed[owners, places - starts[owners]] = np.where(is_of, -1, terms)[places]
        vectors = sum_rows(self._vectors.table, summed)
        similarities = np.empty(candidates.shape, dtype=np.float32)
        for start in range(0, len(vectors), _BLOCK):
            block = slice(start, start + _BLOCK)
            similarities[block] = np.matvec(self._concept_vectors.take(candidates[block], axis=0), vectors[block])
        similarities[any_between((terms < 0) & ~is_of, starts, stops)] = 0
        best = np.arange(len(vectors)), similarities.argmax(axis=1)
        return candidates[best], similarities[best]

    def _terms(self, spellings: Spellings) -> Indexes:
        return look_up(self._vectors.row_of, spellings.vocabulary)[spellings.words]

    def _groups(self, term_of_concept: Indexes) -> NDArray[np.int32]:
        """For each term, the best-attested concepts that have it. Short rows are padded with concept 0."""
        concepts = term_of_concept.argsort(kind="stable")
        terms = term_of_concept[concepts]
        ranks = np.arange(len(terms)) - terms.searchsorted(terms)
        is_best = (ranks < _GROUP_SIZE) & (terms >= 0)
        groups = np.zeros((len(self._vectors.terms), _GROUP_SIZE), dtype=np.int32)
        groups[terms[is_best], ranks[is_best]] = concepts[is_best]
        return groups
