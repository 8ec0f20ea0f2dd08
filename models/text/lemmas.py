"""Lemmas of nouns and verbs, by WordNet's suffix rules and word lists."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

import msgspec

from nearkb.models.text.tags import letters

_PLURAL = [("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("hes", "h"), ("oes", "o"), ("ies", "y")]
_PAST = [("ed", "e"), ("ed", ""), ("ied", "y")]
_RULES = {
    letters("NNS"): ("noun", [*_PLURAL, ("men", "man")]),
    letters("VBZ"): ("verb", _PLURAL),
    letters("VBD"): ("verb", _PAST),
    letters("VBN"): ("verb", _PAST),
    letters("VBG"): ("verb", [("ing", "e"), ("ing", "")]),
    letters("VBP"): ("verb", []),
}
INFLECTED = "".join(_RULES)
_DOUBLES_ITS_END = re.compile("[^aeiou]*[aeiou][bdglmnprt]")
_CONTRACTED_VERBS = {"'m": "be", "'re": "be", "'s": "be", "'ve": "have", "'d": "have"}


class Lexicon(msgspec.Struct):
    """The words of one part of speech."""

    frequencies: dict[str, int]
    irregular: dict[str, list[str]]


class Lemmatizer:
    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        self._lexicons = lexicons
        self.lemma = lru_cache(maxsize=30_000)(self._lemma)

    @classmethod
    def load(cls, path: Path) -> "Lemmatizer":
        return cls(msgspec.json.decode(path.read_bytes(), type=dict[str, Lexicon]))

    def is_noun(self, word: str) -> bool:
        return self.lemma(word, letters("NNS")) in self._lexicons["noun"].frequencies

    def is_only_plural(self, word: str) -> bool:
        return word.endswith("s") and word not in self._lexicons["noun"].frequencies and self.is_noun(word)

    def is_usually_noun(self, word: str) -> bool:
        as_noun = self._lexicons["noun"].frequencies.get(self.lemma(word, letters("NNS")), -1)
        return as_noun >= self._lexicons["verb"].frequencies.get(self.verb_lemma(word), 0)

    def verb_lemma(self, word: str) -> str:
        """The verb that a word without a tag is a form of, or else the word."""
        return next(filter(self._lexicons["verb"].frequencies.__contains__, self.readings(word)), word)

    def readings(self, word: str) -> Iterator[str]:
        """A word without a tag, and then the lemmas that it may have."""
        yield word
        yield from (self.lemma(word, tag) for tag in _RULES)

    def _lemma(self, word: str, tag: str) -> str:
        """The lemma of a lower-case word. Of several readings, the most frequent wins."""
        if tag not in _RULES:
            return word
        pos, rules = _RULES[tag]
        if pos == "verb" and word in _CONTRACTED_VERBS:
            return _CONTRACTED_VERBS[word]
        lexicon = self._lexicons[pos]
        stems = [word.removesuffix(suffix) + ending for suffix, ending in rules if word.endswith(suffix)]
        if pos == "verb" and word.endswith(("ed", "ing")):
            # "Tap" would have doubled its last letter, so "taped" is from "tape".
            stems = [stem for stem in stems if not _DOUBLES_ITS_END.fullmatch(stem)] or stems
        # A plural can be its own lemma, as "clothes" is. A past tense is not.
        readings = [*lexicon.irregular.get(word, ()), *stems, *([word] if pos == "noun" else [])]
        if not rules and word in lexicon.frequencies:
            return word  # "they lay bricks" is not a form of "lie"
        if known := [lemma for lemma in readings if lemma in lexicon.frequencies]:
            return max(known, key=lexicon.frequencies.__getitem__)
        return word if word in lexicon.frequencies or not stems else stems[0] or word
