"""From sentences to words, tags and lemmas."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from nearkb.models.common import shipped
from nearkb.models.common.scans import following, previous
from nearkb.models.text.lemmas import INFLECTED, Lemmatizer
from nearkb.models.text.tagged import Sentences, has_tag
from nearkb.models.text.tagger import Tagger
from nearkb.models.text.tags import ADJECTIVES, END, HYPHEN, LETTERS, NOUNS, OTHER, letters
from nearkb.models.text.tokens import Tokenizer
from nearkb.models.text.words import Words
from nearkb.schemas.limits import MAX_WORD_CHARS

_LETTER_CODES = np.frombuffer(LETTERS.encode(), dtype=np.uint8)
_AFTERWORDS = frozenset(
    {"today", "yesterday", "tomorrow", "tonight", "online", "offline", "outside", "inside", "nearby", "upstairs"}
    | {"downstairs", "indoors", "outdoors", "overhead", "lol", "haha", "btw", "tho", "asap", "ugh", "please"}
)
_UNITS = frozenset(
    {"tbsp", "tsp", "oz", "lb", "lbs", "g", "kg", "ml", "qt", "cup", "cups", "tablespoon", "tablespoons", "teaspoon"}
    | {"teaspoons", "ounces", "pounds", "grams", "litres", "liters", "cloves", "cans", "slices", "pinch", "mm", "cm"}
)
# A title leaves its short words in lower case.
_TITLE = re.compile(r"(?:(?:[^a-z ]\S*+|[a-z]{1,3}+|with|from|into|near|over)(?: |$))++")
_LONG_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2}")


class Annotator:
    def __init__(self, folder: Path = shipped.FOLDER, lemmatizer: Lemmatizer | None = None) -> None:
        self.lemmatizer = lemmatizer or Lemmatizer.load(folder / shipped.LEMMAS)
        self._lemma_by_tag = {tag: partial(self.lemmatizer.lemma, tag=tag) for tag in INFLECTED}
        self._tagger = Tagger(folder / shipped.TAGGER)
        self._tokenizer = Tokenizer()

    def __call__(self, sentences: Sequence[str]) -> Sentences:
        """Analyse non-empty sentences whose words are separated by single spaces."""
        tokens = self._tokenizer(list(map(_unshouted, sentences)))
        words, tags = tokens.words, _LETTER_CODES[self._tagger.tag(tokens)]
        # An emoji, a mark of emphasis or a web address, taken for a noun, would hide the real noun before it.
        tags[words.satisfy(_is_symbol) & has_tag(tags.tobytes(), NOUNS + HYPHEN)] = ord(letters(OTHER))
        tags[tokens.is_separator] = ord(END)

        # In "rented a car online" and "sold the car yesterday", the car is the head noun.
        is_noun = has_tag(tags.tobytes(), NOUNS)
        tags[words.among(_AFTERWORDS) & is_noun & previous(is_noun)] = ord(letters("RB"))

        tags[(tags == ord(letters("NN"))) & words.satisfy(self.lemmatizer.is_only_plural)] = ord(letters("NNS"))
        # In "2 cups flour" and "8 oz. cheese", the unit is part of the number.
        is_unit = words.among(_UNITS) & previous(tags == ord(letters("CD")))
        measures = following(has_tag(tags.tobytes(), NOUNS + ADJECTIVES))
        is_its_stop = words.are(".") & previous(is_unit) & measures
        tags[(is_unit & measures) | is_its_stop | following(is_its_stop)] = ord(letters("CD"))
        tags[words.are("w/")] = ord(letters("IN"))

        lemmas = Words(words.table, words.ids.copy())
        for tag, lemma in self._lemma_by_tag.items():
            inflected = np.flatnonzero(tags == ord(tag))
            lemmas.ids[inflected] = words[inflected].changed(lemma).ids
        return Sentences(sentences, words, lemmas, tags.tobytes().decode(), tokens.starts, tokens.ends)


def _is_symbol(word: str) -> bool:
    is_address = len(word) > MAX_WORD_CHARS or word.startswith(("http://", "https://", "www.", "@"))
    return is_address or (word != "-" and not any(map(str.isalnum, word)))


def _unshouted(sentence: str) -> str:
    """Capitals throughout mark no name, and the tagger is surer of lower case. Offsets must not move."""
    shouted = sentence.isupper() or (_TITLE.fullmatch(sentence) and _is_long_title(sentence))
    return lower if shouted and len(lower := sentence.lower()) == len(sentence) else sentence


def _is_long_title(sentence: str) -> bool:
    """With a full stop, "Mr. Stone and Miss Rose." is more likely a sentence of names."""
    if sentence[-1] in ".?!\"'”’":
        return sentence.istitle() and sentence.count(" ") >= 4
    return sentence.count(" ") >= 3 and len(_LONG_CAPITALISED.findall(sentence)) >= 3
