"""The tags, and the patterns over tags, that the default parser reads."""

import re

from nearkb.models.text.tags import ADJECTIVES, HYPHEN, NOUNS, VERBS, letters

ADVERB, PARTICLE, PREPOSITION, TO, AND, COMMA = map(letters, ("RB", "RP", "IN", "TO", "CC", ","))
PAST_PARTICIPLE, PRONOUN, POSSESSIVE, CLOSING_QUOTE = map(letters, ("VBN", "PRP", "POS", "''"))
CONJUNCTIONS = (AND, COMMA, COMMA + AND)
COMPLETES_VERB = ADVERB + ADJECTIVES
_DETERMINERS = letters("DT", "PRP$", "POS", "CD")
_MODIFIER = rf"(?:[{ADJECTIVES}]|(?<=[{_DETERMINERS}{ADJECTIVES}{HYPHEN}])[{letters('VBG', 'VBN')}])"
CHUNK = re.compile(
    rf"(?P<phrase>(?:{_MODIFIER}(?:{HYPHEN}|{COMMA}?{AND}?(?=[{ADJECTIVES}]))?){{0,4}}+"
    rf"(?P<nouns>[{NOUNS}](?:{HYPHEN}?[{NOUNS}])*))"
    rf"|(?P<verb>(?:{letters('MD')}{PRONOUN}?)?{ADVERB}{{0,2}}(?:[{VERBS}]{ADVERB}{{0,2}}){{0,3}}[{VERBS}])"
    rf"|(?P<adjective>[{ADJECTIVES}](?!{HYPHEN}))"
    rf"|(?P<pronoun>[{letters('PRP', 'EX')}])"
    rf"|(?P<relative>[{letters('WDT', 'WP')}])"
    rf"|(?P<boundary>[{letters('.', ':', 'WP$', 'WRB', '``', '-LRB-', '-RRB-')}{CLOSING_QUOTE}])"
)
BEFORE_FINITE_VERB = re.compile(rf"{ADVERB}?[{letters('VBP', 'VBZ', 'VBD', 'MD')}]")
# After a verb: the object and the particle of "turn the light off".
LATE_PARTICLE = re.compile(
    rf"(?:{PRONOUN}|[{_DETERMINERS}]?[{ADJECTIVES}]?[{NOUNS}]{{1,3}})"
    rf"(?:{PARTICLE}|[{ADVERB}{PREPOSITION}](?![{_DETERMINERS}{ADJECTIVES}{NOUNS}{PRONOUN}]))"
)
