"""One spelling for the many ways to write a concept."""

import re

from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.vocabulary import normal_form, singular

FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "some", "my", "your", "his", "her", "its", "our", "their", "'s", "this", "that", "these"}
    | {"to", "of", "for", "at", "in", "on", "into", "with", "by", "and"}
)
_PHRASAL_VERB = re.compile("(turn|switch|try|log|plug|check|hand) (on|in) ")


def content_words(text: str) -> list[str]:
    """Without function words, but for particles: a last word, and the "on" of "turn on light"."""
    words = (text := normal_form(text)).split(" ")
    kept = 2 if _PHRASAL_VERB.match(text) else 0
    return words[:kept] + [word for word in words[kept:-1] if word not in FUNCTION_WORDS] + words[-1:]


def concept_key(text: str, lemmatizer: Lemmatizer) -> str:
    """As the extractor would write it: "Go to the markets" is "go market"."""
    words = content_words(text)
    return singular(" ".join(words), lemmatizer) if lemmatizer.is_noun(words[-1]) else " ".join(words)


def conceptnet_uri(name: str) -> str:
    return "/c/en/" + name.replace("/", " ").replace(" ", "_")
