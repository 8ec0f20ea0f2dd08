"""Groups the forms of one concept, as the paper proposes for merging knowledge bases.

Similarity alone would merge "open door" with "close door", and cats with dogs. So two forms must also
say the same word for word, but for function words, inflection and synonyms.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from nearkb.models.similarity.vectors import TermVectors

_CLOSE_ENOUGH = 0.65
_MAX_REWORDINGS = 500


def group_variants(concepts: Iterable[str], vectors: TermVectors) -> list[list[str]]:
    """A concept joins the most similar earlier group whose first member it rewords. Groups never chain."""
    groups: list[list[str]] = []
    led_by: dict[str, list[str]] = {}
    for concept in dict.fromkeys(concepts):
        key = _uninflected(concept, vectors)
        group = led_by.get(key)
        if group is None and (leaders := [form for form in _rewordings(key, vectors) if form in led_by]):
            similarities = vectors(leaders) @ vectors([key])[0]
            group = led_by[leaders[similarities.argmax()]] if similarities.max() >= _CLOSE_ENOUGH else None
        if group is None:
            groups.append(group := led_by.setdefault(key, []))
        group.append(concept)
    return groups


def _uninflected(concept: str, vectors: TermVectors) -> str:
    key = vectors.key(concept)
    first, space, others = key.partition(" ")
    if others and not vectors.lemmatizer.is_usually_noun(first):
        return vectors.lemmatizer.verb_lemma(first) + space + others
    return key


def _rewordings(key: str, vectors: TermVectors) -> Iterator[str]:
    yield from vectors.synonyms(key)
    yield key.replace(" ", "")
    choices = ([word, *vectors.synonyms(word)] for word in key.split(" "))
    yield from map(" ".join, islice(product(*choices), _MAX_REWORDINGS))
