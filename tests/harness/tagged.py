"""Sentences with fixed tags, so that a retrained tagger cannot move a rule's test."""

from itertools import accumulate

import numpy as np

from nearkb.models.text.tagged import Sentences
from nearkb.models.text.tags import END, letters
from nearkb.models.text.words import WordTable


def tagged_batch(*texts):
    """Each token is `word/TAG`, or `word/TAG/lemma`."""
    plain, words, lemmas, tags, starts = [], [], [], "", []
    for text in texts:
        tokens = [token.split("/") for token in text.split()]
        own = [token[0] for token in tokens]
        plain.append(" ".join(own))
        words += [*own, "\n"]
        lemmas += [*(token[2] if len(token) > 2 else token[0] for token in tokens), "\n"]
        tags += letters(*(token[1] for token in tokens)) + END
        starts += accumulate((len(word) + 1 for word in own), initial=0)
    table, starts = WordTable(), np.array(starts)
    return Sentences(plain, table.number(words), table.number(lemmas), tags, starts, starts + list(map(len, words)))


def tagged(text):
    (sentence,) = tagged_batch(text)
    return sentence
