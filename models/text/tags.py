"""Penn Treebank tags, written one letter a token so that a sentence's tags are a string."""

from string import ascii_letters

PENN_TAGS = (
    *("NN", "NNS", "NNP", "NNPS", "PRP", "PRP$", "EX", "CD", "DT", "PDT", "POS", "JJ", "JJR", "JJS"),
    *("VB", "VBP", "VBZ", "VBD", "VBG", "VBN", "MD", "RB", "RBR", "RBS", "RP", "IN", "TO", "CC"),
    *("WDT", "WP", "WP$", "WRB", "UH", "FW", "HYPH", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "XX"),
)
OTHER = "XX"
LETTERS = ascii_letters[: len(PENN_TAGS)]


def letters(*tags: str) -> str:
    return "".join(LETTERS[PENN_TAGS.index(tag)] for tag in tags)


COMMON_NOUNS = letters("NN", "NNS")
NOUNS = COMMON_NOUNS + letters("NNP", "NNPS")
ADJECTIVES = letters("JJ", "JJR", "JJS")
VERBS = letters("VB", "VBP", "VBZ", "VBD", "VBG", "VBN")
HYPHEN = letters("HYPH")
END = " "
"""The tag of the separator after each sentence of a batch."""
