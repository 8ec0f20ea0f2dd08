"""The tags, and the classes of tags, that the default parser reads."""

from nearkb.models.text.tags import END, letters

ADVERB, PARTICLE, PREPOSITION, TO, AND, COMMA, MODAL = map(letters, ("RB", "RP", "IN", "TO", "CC", ",", "MD"))
PAST_PARTICIPLE, PRONOUN, POSSESSIVE, CLOSING_QUOTE = map(letters, ("VBN", "PRP", "POS", "''"))
DETERMINERS = letters("DT", "PRP$", "POS", "CD")
PLURALS = letters("NNS", "NNPS")
PARTICIPLES = letters("VBG", "VBN")
FINITE_VERBS = letters("VBP", "VBZ", "VBD", "MD")
PRONOUNS = letters("PRP", "EX")
RELATIVES = letters("WDT", "WP")
BOUNDARIES = letters(".", ":", "WP$", "WRB", "``", "''", "-LRB-", "-RRB-") + END
