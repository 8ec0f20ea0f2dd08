"""Object and event concepts, by algorithms 1 and 2 of Rajagopal, Cambria, Olsher and Kwok (2013)."""

import re

from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.tags import ADJECTIVES, HYPHEN, NOUNS, VERBS, letters
from nearkb.schemas.events import Concept

_FINITE = letters("VBP", "VBZ", "MD")
_CLOSING_QUOTE = letters("''")
_CHUNK = re.compile(
    rf"(?P<adjective>[{ADJECTIVES}]{HYPHEN}?)?(?P<nouns>[{NOUNS}](?:{HYPHEN}?[{NOUNS}])*)"
    rf"|(?P<verb>[{VERBS}])"
    rf"|(?P<boundary>[{letters('.', ':', 'WDT', 'WP', 'WP$', 'WRB', 'MD', '``')}{_CLOSING_QUOTE}])"
)
_SUBJECT_OF_NEXT_VERB = re.compile(rf"[{letters('RB')}]?[{_FINITE}{letters('VBD')}]")
_PARTICIPLE_AS_MODIFIER = re.compile(
    rf"(?<=[{letters('DT', 'PRP$', 'POS')}{ADJECTIVES}])[{letters('VBG', 'VBN')}](?=[{NOUNS}{ADJECTIVES}])"
)
_SUBORDINATORS = frozenset({"because", "although", "though", "while", "if", "unless", "whether", "than", "but"})
_QUANTIFIERS = frozenset({"many", "much", "more", "most", "few", "several", "other", "own", "such", "same"})


def extract_concepts(sentence: Sentence) -> list[Concept]:
    """The sentence's concepts, in text order and without repeats."""
    lemmas, words, tags = sentence.lemmas, sentence.words, sentence.tags
    starts, ends = sentence.starts, sentence.ends
    concepts: dict[str, Concept] = {}
    verb: int | None = None
    previous_end = 0
    for chunk in _CHUNK.finditer(tags):
        first, end = chunk.span()
        if chunk.lastgroup == "nouns":
            between = words[previous_end:first]
            if verb is not None and (_SUBJECT_OF_NEXT_VERB.match(tags, end) or not _SUBORDINATORS.isdisjoint(between)):
                verb = None
            # In "drink a cup of tea", only the cup is the verb's.
            governor = None if previous_end - 1 != verb and "of" in between else verb
            forms = _object_forms(sentence, first, chunk.start("nouns"), end)
            for text, start in forms:
                # A single word inside a longer concept says nothing more.
                if " " in text or (governor is None and len(forms) == 1):
                    concepts.setdefault(text, Concept(text, "object", start, ends[end - 1]))
                if governor is not None:
                    event = f"{lemmas[governor]} {text}"
                    concepts.setdefault(event, Concept(event, "event", starts[governor], ends[end - 1]))
        elif chunk.lastgroup == "boundary":
            verb = None
        elif _PARTICIPLE_AS_MODIFIER.match(tags, first):
            continue
        else:
            verb = None if lemmas[first] == "be" else first
        previous_end = end
    return list(concepts.values())


def _object_forms(sentence: Sentence, first: int, first_noun: int, end: int) -> list[tuple[str, int]]:
    """Algorithm 1: a run of nouns is one concept, an adjective before it makes a second, stop words go."""
    words = sentence.words
    nouns = sentence.lemmas[end - 1]
    if end - first_noun > 1:
        nouns = " ".join([*(word for word in words[first_noun : end - 1] if word != "-"), nouns])
    if not nouns[0].isalnum():
        return []
    forms = [(nouns, sentence.starts[first_noun])]
    if first < first_noun and words[first] not in _QUANTIFIERS:
        forms.append((f"{words[first]} {nouns}", sentence.starts[first]))
    return forms
