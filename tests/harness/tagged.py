"""Sentences with fixed tags, so that a retrained tagger cannot move a rule's test."""

from itertools import accumulate

from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.tags import letters


def tagged(text):
    """Each token is `word/TAG`, or `word/TAG/lemma`."""
    tokens = [token.split("/") for token in text.split()]
    words = [token[0] for token in tokens]
    lemmas = [token[2] if len(token) > 2 else token[0] for token in tokens]
    starts = list(accumulate((len(word) + 1 for word in words[:-1]), initial=0))
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    return Sentence(" ".join(words), words, lemmas, letters(*(token[1] for token in tokens)), starts, ends)
