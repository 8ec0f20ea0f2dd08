"""Finds the physical objects that a sentence mentions."""

import re

from nearkb.models.senses import is_name, is_set_phrase
from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.tags import COMMON_NOUNS, HYPHEN, NOUNS
from nearkb.models.vocabulary import Vocabulary
from nearkb.schemas.messages import Mention

# Only the last noun of a compound is a thing in the scene: "kitchen door" has no kitchen.
_HEAD_NOUN = re.compile(f"[{NOUNS}](?![{COMMON_NOUNS}{HYPHEN}])")


class ObjectMatcher:
    def __init__(self, vocabulary: Vocabulary, lemmatizer: Lemmatizer) -> None:
        # A possessive is a token of its own: "baker's rack" is matched as "baker 's rack".
        self._objects = {name.replace("'s ", " 's "): thing for name, thing in vocabulary.objects.items()}
        self._lemmatizer = lemmatizer
        names = [name.split(" ") for name in self._objects]
        self._name_endings = {" ".join(words[start:]) for words in names for start in range(len(words))}

    def __call__(self, sentence: Sentence) -> list[Mention]:
        """Mentions in text order, the longest name winning where they overlap."""
        mentions: list[Mention] = []
        for head in _HEAD_NOUN.finditer(sentence.tags):
            last = head.start()
            word, lemma = sentence.words[last], sentence.lemmas[last]
            found = self._longest_name(sentence, last, word)
            if lemma != word and (by_lemma := self._longest_name(sentence, last, lemma)):
                found = by_lemma if not found or by_lemma[0] < found[0] else found
            if not found:
                continue
            first, name = found
            if first == last and (
                is_set_phrase(sentence, last)
                or (head[0] not in COMMON_NOUNS and is_name(sentence, last, self._lemmatizer))
            ):
                continue
            while mentions and mentions[-1].last >= first:
                mentions.pop()
            mentions.append(Mention(self._objects[name], first, last, sentence.starts[first], sentence.ends[last]))
        return mentions

    def _longest_name(self, sentence: Sentence, last: int, head: str) -> tuple[int, str] | None:
        """The first token and the vocabulary's spelling of the longest name that ends in `head`."""
        words, tags = sentence.words, sentence.tags
        found = (last, head) if head in self._objects else None
        first, name = last, head
        while first > 0:
            hyphenated = first > 1 and words[first - 1] == "-"
            first -= 2 if hyphenated else 1
            # "Arm-chair" and "arm chair" are an armchair. "A green house" is no greenhouse.
            if (hyphenated or tags[first] in COMMON_NOUNS) and words[first] + name in self._objects:
                found = first, words[first] + name
            if name not in self._name_endings:
                break
            name = f"{words[first]} {name}"
            if name in self._objects:
                found = first, name
        return found
