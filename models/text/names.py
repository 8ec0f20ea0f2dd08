"""The one spelling by which names are compared."""

import re
import unicodedata

from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.tags import letters

_SPACING = re.compile(r"[\s_-]+")


def normal_form(name: str) -> str:
    """Lower case, with single spaces in place of hyphens and underscores."""
    return _SPACING.sub(" ", unicodedata.normalize("NFC", name).lower().replace("’", "'")).strip()


def singular(name: str, lemmatizer: Lemmatizer) -> str:
    modifiers, space, head = name.rpartition(" ")
    return modifiers + space + lemmatizer.lemma(head, letters("NNS"))


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())
