"""One spelling for the many ways to write a concept."""

from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.vocabulary import normal_form, singular

FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "some", "my", "your", "his", "her", "its", "our", "their", "'s", "this", "that", "these"}
    | {"to", "of", "for", "at", "in", "on", "into", "with", "from", "by", "and"}
)


def content_words(text: str) -> list[str]:
    """Without function words, but for a last one, which is a particle as in "turn on"."""
    words = normal_form(text).split(" ")
    return [word for word in words[:-1] if word not in FUNCTION_WORDS] + words[-1:]


def concept_key(text: str, lemmatizer: Lemmatizer) -> str:
    """As the extractor would write it: "Go to the markets" is "go market"."""
    words = content_words(text)
    return singular(" ".join(words), lemmatizer) if lemmatizer.is_noun(words[-1]) else " ".join(words)


def conceptnet_uri(name: str) -> str:
    return "/c/en/" + name.replace("/", " ").replace(" ", "_")
