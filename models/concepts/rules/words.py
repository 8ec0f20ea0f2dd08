"""The closed classes of words that the default parser knows."""

from nearkb.models.text.names import word_set

NEGATIVE_NOUNS = word_set("nobody nothing none")
NEGATORS = word_set("not n't nt never no without neither nor hardly") | NEGATIVE_NOUNS
NOUN_NEGATORS = word_set("no without neither nor")
SUBORDINATORS = word_set("because although though while if unless whether than that whereas")
NO_ATTACHMENT = word_set("by like as except despite during since until after before besides unlike")
"""A noun phrase after one of these is not an object of the verb."""
PARTICLES = word_set("up down off out away back aside apart")
OMISSIONS = word_set("forget fail refuse neglect")
"""These negate the infinitive after them: "forgot to buy milk"."""
ABILITIES = word_set("able possible capable allowed willing permitted")
INABILITIES = word_set("unable impossible incapable unwilling forbidden")
"""These negate the verb after them, and so do `ABILITIES` when negated: "unable to lift", "not able to lift"."""
NOT_ONE = word_set("none neither")
"""Before "of", these make a subject negative: "none of us"."""
COPULAS = word_set("be seem look feel become taste smell sound remain")
PASSIVE_AUXILIARIES = word_set("be get")
LIGHT_VERBS = word_set(
    "have do say go get make take come give put seem think know see look tell want let mean use try keep find feel "
    "become remain suppose ask reply answer add continue begin need like bring include call believe happen appear"
)
QUANTIFIERS = word_set("many much more most few several other own such same only very next last certain whole")
MEASURES = word_set("lot couple kind sort type number bit deal plenty bunch pair group variety ton amount rest")
"""These are skipped before "of": "buy a lot of fruit" gives "buy fruit"."""
EMPTY_NOUNS = word_set(
    "something anything nothing everything someone anyone everyone somebody anybody everybody nobody none one other "
    "today yesterday tomorrow tonight course am pm"
)
OF, OR, FOR, BUT = word_set("of"), word_set("or"), word_set("for"), word_set("but")
CARRY_NEGATION = word_set("to or nor")
"""Between two verbs, these pass the negation of the first to the second: "did not want to buy"."""


def is_quality(word: str) -> bool:
    return word.isalpha() and word not in QUANTIFIERS
