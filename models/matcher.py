"""Finds the physical objects that a sentence mentions."""

import re

from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.tags import COMMON_NOUNS, HYPHEN, NOUNS
from nearkb.models.vocabulary import Vocabulary
from nearkb.schemas.messages import Mention

# Only the last noun of a compound is a thing in the scene: "kitchen door" has no kitchen.
_HEAD_NOUN = re.compile(f"[{NOUNS}](?![{COMMON_NOUNS}{HYPHEN}])")
_AFTER_A_THING = frozenset({"is", "are", "next", "near", "beside", "under", "behind", "on", "in", "by"})
_ALSO_NAMES = frozenset(
    {"rose", "lily", "daisy", "violet", "ivy", "iris", "poppy", "heather", "holly", "hazel", "olive", "ginger"}
    | {"basil", "robin", "jay", "martin", "teddy", "jack", "cliff", "stone", "wood", "hill", "bush", "fox", "bell"}
    | {"turkey", "china", "jersey", "apple", "amazon"}
)


class ObjectMatcher:
    def __init__(self, vocabulary: Vocabulary, lemmatizer: Lemmatizer) -> None:
        # A possessive is a token of its own: "baker's rack" is matched as "baker 's rack".
        self._objects = {name.replace("'s ", " 's "): thing for name, thing in vocabulary.objects.items()}
        self._is_dictionary_noun = lemmatizer.is_noun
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
            if head[0] not in COMMON_NOUNS and first == last and self._is_name(sentence, last):
                continue
            while mentions and mentions[-1].last >= first:
                mentions.pop()
            mentions.append(Mention(self._objects[name], first, last, sentence.starts[first], sentence.ends[last]))
        return mentions

    def _is_name(self, sentence: Sentence, token: int) -> bool:
        """Whether a word tagged as a name is one. "Mr. Stone" is no stone, but a Roomba and a TV are things."""
        word = sentence.words[token]
        # In a terse note, "Forklift is by the door" has its capital only for coming first.
        opens_note = not any(map(str.isalpha, sentence.words[:token])) and word not in _ALSO_NAMES
        if opens_note and not _AFTER_A_THING.isdisjoint(sentence.words[token + 1 : token + 2]):
            return False
        return len(word) > 2 and self._is_dictionary_noun(word)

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
