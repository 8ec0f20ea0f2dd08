"""The default parser. To the paper's rules it adds phrasal verbs, coordination, passives, compounds and negation.

It reads a sentence's chunks once, from left to right, and remembers the clause's subjects and open verbs.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from nearkb.models.concepts import patterns
from nearkb.models.concepts import words as listed
from nearkb.models.concepts.graph import ParseGraph
from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.tags import NOUNS
from nearkb.schemas.events import Concept
from nearkb.schemas.limits import MAX_WORD_CHARS
from nearkb.schemas.messages import Mention

_WORD = re.compile(r"[^\W\d_][\w'.&-]*")
_LETTER_PREFIXES = frozenset("etuvx")
_MAX_COMPOUND_WORDS = 3
# Each verb joins each object, so without a bound two long lists would multiply.
_MAX_COORDINATED = 6
# Tags for the places past either end of a sentence, so that looking there needs no check.
_BEYOND = "  "


class _Term(Struct, gc=False):
    """A verb or a noun phrase."""

    text: str
    start: int
    end: int
    negated: bool


def full_concepts(sentence: Sentence, mentions: Sequence[Mention], graph: ParseGraph) -> list[Concept]:
    return _Parse(sentence, mentions, graph).concepts()


class _Parse:
    def __init__(self, sentence: Sentence, mentions: Sequence[Mention], graph: ParseGraph) -> None:
        _, self.words, self.lemmas, tags, self.starts, self.ends = sentence
        self.tags = tags + _BEYOND
        self.has_negation = not listed.NEGATORS.isdisjoint(self.words)
        self.graph = graph
        self.name_starts = {mention.last: mention.first for mention in mentions if mention.first < mention.last}
        self.found: list[Concept] = []
        self.subjects: list[_Term] = []
        self.verbs: list[_Term] = []
        """Those that a noun phrase would now join."""
        self.copula_negated: bool | None = None
        """Not None after a verb such as "be", which gives its adjectives to the subjects."""
        self.previous: _Term | None = None
        """The chunk before this one, if it was a noun phrase."""
        self.has_object = self.is_saturated = self.has_verb = self.has_negative_subject = False
        self.position = 0

    def concepts(self) -> list[Concept]:
        for chunk in patterns.CHUNK.finditer(self.tags):
            first, end = chunk.span()
            kind = chunk.lastgroup
            if kind == "phrase":
                if self.tags[end] == patterns.POSSESSIVE:
                    # An owner is a concept, but otherwise only part of the gap before what is owned.
                    if self.is_content(end - 1):
                        self.objects(first, chunk.start("nouns"), end, negated=False)
                    continue
                self.noun_phrase(first, chunk.start("nouns"), end)
            elif kind == "verb":
                self.verb_group(first, end)
            elif kind == "pronoun":
                self.pronoun(end)
            elif kind == "adjective":
                self.adjective(first)
            else:
                antecedent = self.previous
                self.close_clause()
                if antecedent and kind == "relative":
                    self.subjects.append(antecedent)
            if end > self.position:
                self.position = end
        self.close_verbs()
        return self.found

    def noun_phrase(self, first: int, head_start: int, end: int) -> None:
        gap, gap_tags = self.words[self.position : first], self.tags[self.position : first]
        opener = gap[0] if gap else ""
        previous, self.previous = self.previous, None
        complemented = previous if opener == "of" else None
        preposition = patterns.PREPOSITION in gap_tags
        if self.has_verb and not complemented:
            can_be_subject = not preposition or patterns.COMMA in gap_tags
            is_subject = can_be_subject and patterns.BEFORE_FINITE_VERB.match(self.tags, end)
            if is_subject or not listed.SUBORDINATORS.isdisjoint(gap):
                self.close_clause()
                preposition = False
        negated = self.has_negation and (
            not listed.NOUN_NEGATORS.isdisjoint(gap)
            or gap[-2:-1] == ["not"]
            or bool(previous and previous.negated and "or" in gap)
        )
        is_measure = self.lemmas[end - 1] in listed.MEASURES and self.words[end : end + 1] == ["of"]
        if self.has_negation and not self.has_verb and not preposition:
            self.has_negative_subject = negated or self.words[end - 1] in listed.NEGATIVE_NOUNS
        if is_measure or not self.is_content(end - 1):
            return

        name_start = self.name_starts.get(end - 1, end)
        phrase = self.objects(first, name_start if name_start < head_start else head_start, end, negated)
        if complemented:
            text = f"{complemented.text} of {phrase.text}"
            self.found.append(Concept(text, "object", complemented.start, phrase.end, complemented.negated))
        elif not self.has_verb:
            # "Of" without a noun before it followed a measure: "a group of people".
            if not preposition or opener == "of":
                self.subjects = [*self.subjects[1 - _MAX_COORDINATED :], phrase]
        elif self.verbs:
            self.attach(phrase, gap, preposition)
        self.copula_negated, self.previous = None, phrase

    def attach(self, phrase: _Term, gap: list[str], preposition: bool) -> None:
        if (preposition and self.is_saturated) or not listed.NO_ATTACHMENT.isdisjoint(gap):
            self.close_verbs()
            return
        if preposition and len(self.verbs) > 1:
            # In "they laughed and ran into the lake", only the last verb leads there.
            last = self.verbs.pop()
            self.close_verbs()
            self.verbs = [last]
        if "but" in gap:
            self.verbs = [_Term(verb.text, verb.start, verb.end, False) for verb in self.verbs]
        self.join(self.verbs, phrase)
        # "Go for a walk in the park" goes to the park, but "add oil to the pan" adds no pan.
        self.has_object, self.is_saturated = True, "for" not in gap

    def is_content(self, noun: int) -> bool:
        word = self.words[noun]
        is_word = 1 < len(word) <= MAX_WORD_CHARS and (word.isalpha() or _WORD.fullmatch(word) is not None)
        return is_word and self.lemmas[noun] not in listed.EMPTY_NOUNS

    def objects(self, first: int, head_start: int, end: int, negated: bool) -> _Term:
        """A compound is one concept, and each adjective before it makes another. Returns the compound."""
        words, stop = self.words, self.ends[end - 1]
        text = self.lemmas[end - 1]
        if head_start < end - 1:
            kept = [
                token
                for token in range(head_start, end - 1)
                if self.is_content(token) or words[token] in _LETTER_PREFIXES
            ]
            kept = kept[1 - _MAX_COMPOUND_WORDS :]
            text, head_start = " ".join([*(words[token] for token in kept), text]), min(kept, default=end - 1)
        self.found.append(Concept(text, "object", self.starts[head_start], stop, negated))
        for token in range(first, head_start):
            word = words[token]
            if word.isalpha() and self.tags[token] not in patterns.AND + NOUNS and word not in listed.QUANTIFIERS:
                if words[token + 1] == "-" and token + 2 < head_start:
                    continue
                if token > 1 and words[token - 1] == "-":
                    word, token = f"{words[token - 2]} {word}", token - 2
                self.found.append(Concept(f"{word} {text}", "object", self.starts[token], stop, negated))
        return _Term(text, self.starts[head_start], stop, negated)

    def verb_group(self, first: int, end: int) -> None:
        lemmas, tags, last = self.lemmas, self.tags, end - 1
        negated = self.has_negation and self.is_negated_verb(first, last)
        if self.verbs:
            gap = tags[self.position : first]
            if gap == patterns.TO and self.verbs[-1].text in listed.OMISSIONS:
                negated = not negated
            # In "wash and dry the dishes", the first verb waits for the object of the second.
            if self.has_object or gap not in patterns.CONJUNCTIONS:
                self.close_verbs(before_infinitive=gap == patterns.TO)
        previous, self.previous, self.has_verb = self.previous, None, True
        self.copula_negated = negated if lemmas[last] in listed.COPULAS else None
        # In '"Stop," said the captain', the speaker is no object.
        if lemmas[last] == "be" or tags[first - 1] == patterns.CLOSING_QUOTE:
            return
        text, stop = self.phrasal_verb(last)
        verb = _Term(text, self.starts[last], self.ends[stop], negated)
        if len(self.verbs) == _MAX_COORDINATED:
            self.close_verbs()
        self.verbs.append(verb)
        if tags[last] == patterns.PAST_PARTICIPLE and (first == last or lemmas[last - 1] != "have"):
            if not listed.PASSIVE_AUXILIARIES.isdisjoint(lemmas[first:last]):
                undergoers = self.subjects
            else:
                undergoers = [previous] if previous and first == last == self.position else []
            for phrase in undergoers:
                self.join([verb], phrase)
                self.has_object = self.is_saturated = True
        self.position = stop + 1

    def is_negated_verb(self, first: int, last: int) -> bool:
        """By a word of its own group, or as in "nobody bought", "did not want to buy" and "without buying"."""
        own, gap = self.words[first:last], self.words[self.position : first]
        is_linked = gap in (["to"], ["or"], ["nor"]) or (gap == ["and"] and not self.has_object)
        is_inherited = (bool(self.verbs) and self.verbs[-1].negated and is_linked) or self.has_negative_subject
        self.has_negative_subject = False
        return (not listed.NEGATORS.isdisjoint(own) and "only" not in own) or is_inherited or gap[-1:] == ["without"]

    def phrasal_verb(self, verb: int) -> tuple[str, int]:
        """The verb with its particle, or as a known expression such as "fall asleep", and the last token next to it."""
        lemma, following = self.lemmas[verb], self.tags[verb + 1]
        is_active = self.tags[verb] != patterns.PAST_PARTICIPLE
        if following == patterns.PREPOSITION and is_active and (lemma, self.words[verb + 1]) in listed.PHRASAL_VERBS:
            following = patterns.PARTICLE
        if following == patterns.PARTICLE or (
            following == patterns.ADVERB and self.words[verb + 1] in listed.PARTICLES
        ):
            return f"{lemma} {self.words[verb + 1]}", verb + 1
        if following in patterns.COMPLETES_VERB and self.tags[verb + 2] not in NOUNS:
            if self.words[verb + 1] not in listed.NEGATORS and self.graph.longest(self.lemmas, verb) == verb + 2:
                return f"{lemma} {self.words[verb + 1]}", verb + 1
        elif lemma != "have" and (late := patterns.LATE_PARTICLE.match(self.tags, verb + 1)):
            particle = self.words[late.end() - 1]
            if particle in listed.PARTICLES or late[0][-1] == patterns.PARTICLE:
                return f"{lemma} {particle}", verb
        return lemma, verb

    def adjective(self, token: int) -> None:
        """In "the soup is cold" there is cold soup."""
        word = self.words[token]
        is_complete = self.tags[token + 1] not in (patterns.PREPOSITION, patterns.TO)
        if self.copula_negated is not None and is_complete and word.isalpha() and word not in listed.QUANTIFIERS:
            negated = self.copula_negated or not listed.NEGATORS.isdisjoint(self.words[self.position : token])
            for subject in self.subjects:
                text = f"{word} {subject.text}"
                self.found.append(Concept(text, "object", subject.start, self.ends[token], negated or subject.negated))
            self.verbs, self.has_object = [], False
        elif not self.has_object and token >= self.position:
            self.close_verbs()
        self.previous = None

    def pronoun(self, end: int) -> None:
        if not self.has_verb or patterns.BEFORE_FINITE_VERB.match(self.tags, end):
            is_nobody = self.words[end - 2 : end] == ["no", "one"] or self.words[end - 1] in listed.NEGATIVE_NOUNS
            self.close_clause()
            self.has_negative_subject = is_nobody
        elif self.position == end - 1 and self.tags[end] in (patterns.PREPOSITION, patterns.AND, patterns.COMMA):
            self.close_verbs()
        self.previous = None

    def join(self, verbs: list[_Term], phrase: _Term) -> None:
        for verb in verbs:
            start, end = (verb.start, phrase.end) if verb.start < phrase.start else (phrase.start, verb.end)
            self.found.append(
                Concept(f"{verb.text} {phrase.text}", "event", start, end, verb.negated or phrase.negated)
            )

    def close_verbs(self, before_infinitive: bool = False) -> None:
        """A verb that found no object is an event by itself, if it says enough. "Tried to" does not."""
        if not self.has_object:
            for verb in self.verbs:
                if " " in verb.text or (
                    not (before_infinitive or verb.text in listed.LIGHT_VERBS) and verb.text.isalpha()
                ):
                    self.found.append(Concept(verb.text, "event", verb.start, verb.end, verb.negated))
        self.verbs = []
        self.has_object = self.is_saturated = False

    def close_clause(self) -> None:
        if self.verbs:
            self.close_verbs()
        self.subjects = []
        self.previous = self.copula_negated = None
        self.has_verb = self.has_negative_subject = False
