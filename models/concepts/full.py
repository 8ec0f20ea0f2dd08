"""The default parser. To the paper's rules it adds phrasal verbs, coordination, passives, compounds and negation.

It reads a sentence's chunks once, from left to right, and remembers the clause's subjects and open verbs.
"""

import re
from collections.abc import Sequence

from nearkb.models.concepts import words as listed
from nearkb.models.concepts.graph import ParseGraph
from nearkb.models.text.analyzer import Sentence
from nearkb.models.text.tags import ADJECTIVES, HYPHEN, NOUNS, VERBS, letters
from nearkb.schemas.events import Concept
from nearkb.schemas.limits import MAX_WORD_CHARS
from nearkb.schemas.messages import Mention

_ADVERB, _PARTICLE, _TO, _AND, _COMMA, _PAST_PARTICIPLE, _PRONOUN = letters("RB", "RP", "TO", "CC", ",", "VBN", "PRP")
_PREPOSITION, _POSSESSIVE, _CLOSING_QUOTE = letters("IN", "POS", "''")
_DETERMINERS = letters("DT", "PRP$", "POS", "CD")
_MODIFIER = rf"(?:[{ADJECTIVES}]|(?<=[{_DETERMINERS}{ADJECTIVES}{HYPHEN}])[{letters('VBG', 'VBN')}])"
_CHUNK = re.compile(
    rf"(?P<phrase>(?:{_MODIFIER}(?:{HYPHEN}|{_COMMA}?{_AND}?(?=[{ADJECTIVES}]))?){{0,4}}+"
    rf"(?P<nouns>[{NOUNS}](?:{HYPHEN}?[{NOUNS}])*))"
    rf"|(?P<verb>(?:{letters('MD')}{_PRONOUN}?)?{_ADVERB}{{0,2}}(?:[{VERBS}]{_ADVERB}{{0,2}}){{0,3}}[{VERBS}])"
    rf"|(?P<adjective>[{ADJECTIVES}](?!{HYPHEN}))"
    rf"|(?P<pronoun>[{letters('PRP', 'EX')}])"
    rf"|(?P<relative>[{letters('WDT', 'WP')}])"
    rf"|(?P<boundary>[{letters('.', ':', 'WP$', 'WRB', '``', '-LRB-', '-RRB-')}{_CLOSING_QUOTE}])"
)
_BEFORE_FINITE_VERB = re.compile(rf"{_ADVERB}?[{letters('VBP', 'VBZ', 'VBD', 'MD')}]")
_LATE_PARTICLE = re.compile(
    rf"(?:{_PRONOUN}|[{_DETERMINERS}]?[{ADJECTIVES}]?[{NOUNS}]{{1,3}})"
    rf"(?:{_PARTICLE}|[{_ADVERB}{_PREPOSITION}](?![{_DETERMINERS}{ADJECTIVES}{NOUNS}{_PRONOUN}]))"
)
_WORD = re.compile(rf"[^\W\d_][\w'.&-]{{1,{MAX_WORD_CHARS - 1}}}")
_MAX_COMPOUND_WORDS = 3

_Term = tuple[str, int, int, bool]
"""A verb or a noun phrase: its text, its span, and whether it is negated."""


def full_concepts(sentence: Sentence, mentions: Sequence[Mention], graph: ParseGraph) -> list[Concept]:
    return _Parse(sentence, mentions, graph).concepts()


class _Parse:
    def __init__(self, sentence: Sentence, mentions: Sequence[Mention], graph: ParseGraph) -> None:
        _, self.words, self.lemmas, self.tags, self.starts, self.ends = sentence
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
        self.has_object = self.is_saturated = self.has_verb = False
        self.position = 0

    def concepts(self) -> list[Concept]:
        for chunk in _CHUNK.finditer(self.tags):
            first, end = chunk.span()
            kind = chunk.lastgroup
            if kind == "phrase" and self.tags[end : end + 1] == _POSSESSIVE:
                # An owner is a concept, but otherwise only part of the gap before what is owned.
                if self.is_content(end - 1):
                    self.objects(first, chunk.start("nouns"), end, negated=False)
                continue
            if kind == "phrase":
                self.noun_phrase(first, chunk.start("nouns"), end)
            elif kind == "verb":
                self.verb_group(first, end)
            elif kind == "adjective":
                self.adjective(first)
            elif kind == "pronoun":
                self.pronoun(end)
            else:
                antecedent = self.previous if kind == "relative" else None
                self.close_clause()
                self.subjects += [antecedent] if antecedent else []
            self.position = max(self.position, end)
        self.close_verbs()
        return self.found

    def noun_phrase(self, first: int, head_start: int, end: int) -> None:
        gap = self.words[self.position : first]
        previous, self.previous = self.previous, None
        is_complement = previous is not None and gap[:1] == ["of"]
        preposition = _PREPOSITION in self.tags[self.position : first]
        if self.has_verb and not is_complement:
            opens_clause = _BEFORE_FINITE_VERB.match(self.tags, end) and (not preposition or _COMMA in gap)
            if opens_clause or not listed.SUBORDINATORS.isdisjoint(gap):
                self.close_clause()
                preposition = False
        negated = not listed.NOUN_NEGATORS.isdisjoint(gap) or gap[-2:-1] == ["not"]
        negated = negated or bool(previous and previous[3] and "or" in gap)
        is_measure = self.lemmas[end - 1] in listed.MEASURES and self.words[end : end + 1] == ["of"]
        if is_measure or not self.is_content(end - 1):
            return

        phrase = self.objects(first, min(head_start, self.name_starts.get(end - 1, end)), end, negated)
        if previous and is_complement:
            self.found.append(Concept(f"{previous[0]} of {phrase[0]}", "object", previous[1], phrase[2], previous[3]))
        elif not self.has_verb:
            self.subjects += [] if preposition and gap != ["of"] else [phrase]
        elif (preposition and self.is_saturated) or not listed.NO_ATTACHMENT.isdisjoint(gap):
            self.close_verbs()
        else:
            if preposition:
                # In "they laughed and ran into the lake", only the last verb leads there.
                self.verbs, last = self.verbs[:-1], self.verbs[-1:]
                self.close_verbs()
                self.verbs = last
            if "but" in gap:
                self.verbs = [(text, start, stop, False) for text, start, stop, _ in self.verbs]
            self.join(self.verbs, phrase)
            # "Go for a walk in the park" goes to the park, but "add oil to the pan" adds no pan.
            self.is_saturated = gap[:1] != ["for"]
            self.has_object = True
        self.copula_negated, self.previous = None, phrase

    def is_content(self, noun: int) -> bool:
        return self.lemmas[noun] not in listed.EMPTY_NOUNS and _WORD.fullmatch(self.words[noun]) is not None

    def objects(self, first: int, head_start: int, end: int, negated: bool) -> _Term:
        """A compound is one concept, and each adjective before it makes another. Returns the compound."""
        words, stop = self.words, self.ends[end - 1]
        text = self.lemmas[end - 1]
        if head_start < end - 1:
            kept = [token for token in range(head_start, end - 1) if _WORD.fullmatch(words[token])]
            kept = kept[1 - _MAX_COMPOUND_WORDS :]
            text, head_start = " ".join([*(words[token] for token in kept), text]), min(kept, default=end - 1)
        self.found.append(Concept(text, "object", self.starts[head_start], stop, negated))
        for token in range(first, head_start):
            word = words[token]
            if word.isalpha() and self.tags[token] not in _AND + NOUNS and word not in listed.QUANTIFIERS:
                if words[token + 1] == "-" and token + 2 < head_start:
                    continue
                if token > 1 and words[token - 1] == "-":
                    word, token = f"{words[token - 2]} {word}", token - 2
                self.found.append(Concept(f"{word} {text}", "object", self.starts[token], stop, negated))
        return text, self.starts[head_start], stop, negated

    def verb_group(self, first: int, end: int) -> None:
        words, lemmas, tags, last = self.words, self.lemmas, self.tags, end - 1
        gap = tags[self.position : first]
        negated = not listed.NEGATORS.isdisjoint(words[first:last]) and "only" not in words[first:last]
        if self.verbs and self.verbs[-1][3] and (gap == _TO or words[self.position : first] in (["or"], ["nor"])):
            negated = True
        negated = negated or words[first - 1 : first] == ["without"]
        # In "wash and dry the dishes", the first verb waits for the object of the second.
        if self.has_object or gap not in (_AND, _COMMA, _COMMA + _AND):
            self.close_verbs(quietly=gap == _TO)
        previous, self.previous, self.has_verb, self.copula_negated = self.previous, None, True, None

        if lemmas[last] in listed.COPULAS:
            self.copula_negated = negated
        # In '"Stop," said the captain', the speaker is no object.
        if lemmas[last] == "be" or tags[first - 1 : first] == _CLOSING_QUOTE:
            return
        text, stop = self.phrasal_verb(last)
        verb = text, self.starts[last], self.ends[stop], negated
        self.verbs.append(verb)
        if tags[last] == _PAST_PARTICIPLE and "have" not in lemmas[max(first, last - 1) : last]:
            if not listed.PASSIVE_AUXILIARIES.isdisjoint(lemmas[first:last]):
                undergoers = self.subjects
            else:
                undergoers = [previous] if previous and first == last == self.position else []
            for phrase in undergoers:
                self.join([verb], phrase)
                self.has_object = self.is_saturated = True
        self.position = stop + 1

    def phrasal_verb(self, verb: int) -> tuple[str, int]:
        """The verb with its particle, or as a known expression such as "fall asleep", and the last token next to it."""
        lemma, following = self.lemmas[verb], self.tags[verb + 1 : verb + 2]
        if following == _PARTICLE or (following == _ADVERB and self.words[verb + 1] in listed.PARTICLES):
            return f"{lemma} {self.words[verb + 1]}", verb + 1
        if following and following in _ADVERB + ADJECTIVES and self.tags[verb + 2 : verb + 3] not in tuple(NOUNS):
            if self.words[verb + 1] not in listed.NEGATORS and self.graph.longest(self.lemmas, verb) == verb + 2:
                return f"{lemma} {self.words[verb + 1]}", verb + 1
        elif lemma != "have" and (late := _LATE_PARTICLE.match(self.tags, verb + 1)):
            particle = self.words[late.end() - 1]
            if particle in listed.PARTICLES or late[0][-1] == _PARTICLE:
                return f"{lemma} {particle}", verb
        return lemma, verb

    def adjective(self, token: int) -> None:
        """In "the soup is cold" there is cold soup."""
        word = self.words[token]
        is_complete = self.tags[token + 1 : token + 2] not in (_PREPOSITION, _TO)
        if self.copula_negated is not None and is_complete and word.isalpha() and word not in listed.QUANTIFIERS:
            negated = self.copula_negated or not listed.NEGATORS.isdisjoint(self.words[self.position : token])
            for text, start, _, subject_negated in self.subjects:
                self.found.append(
                    Concept(f"{word} {text}", "object", start, self.ends[token], negated != subject_negated)
                )
            self.verbs = []
        elif not self.has_object and token >= self.position:
            self.close_verbs()
        self.previous = None

    def pronoun(self, end: int) -> None:
        if not self.has_verb or _BEFORE_FINITE_VERB.match(self.tags, end):
            self.close_clause()
        elif self.position == end - 1 and self.tags[end : end + 1] in (_PREPOSITION, _AND, _COMMA):
            self.close_verbs()
        self.previous = None

    def join(self, verbs: list[_Term], phrase: _Term) -> None:
        text, start, stop, negated = phrase
        for verb, verb_start, verb_stop, verb_negated in verbs:
            span = min(start, verb_start), max(stop, verb_stop)
            self.found.append(Concept(f"{verb} {text}", "event", *span, negated or verb_negated))

    def close_verbs(self, quietly: bool = False) -> None:
        """A verb that found no object is an event by itself, if it says enough."""
        if not self.has_object:
            for text, start, stop, negated in self.verbs:
                if " " in text or (not (quietly or text in listed.LIGHT_VERBS) and text.isalpha()):
                    self.found.append(Concept(text, "event", start, stop, negated))
        self.verbs = []
        self.has_object = self.is_saturated = False

    def close_clause(self) -> None:
        self.close_verbs()
        self.subjects, self.previous, self.copula_negated, self.has_verb = [], None, None, False
