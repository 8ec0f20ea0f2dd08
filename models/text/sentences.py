"""Sentence boundaries within running text.

They are found before tagging and from the nearest words alone, so a sentence is analysed the
same way wherever its document was cut.
"""

import re

_ABBREVIATIONS = (
    "mr|ms|dr|st|mt|jr|sr|vs|cf|pp|lt|ft",
    "mrs|mme|col|gen|rev|hon|sgt|gov|viz|vol|etc|inc|ltd|esq|jan|feb|aug|oct|nov|dec",
    "prof|capt|mlle|dept|sept|tbsp",
    "lieut",
    "messrs|approx",
)  # grouped by length, as a look-behind has one width
_NOT_ABBREVIATION = "".join(rf"(?<!\b(?i:{group})\.)" for group in _ABBREVIATIONS)
_NOT_INITIAL = r"(?<!(?<![\w'’])[A-HJ-Za-z]\.)"
_NOT_NUMBERING = r"(?!(?<=\b(?i:no)\.)\s\d)(?!(?<=\b(?i:fig)\.)\s\d)"
_FULL_STOP = _NOT_ABBREVIATION + _NOT_INITIAL + _NOT_NUMBERING
_OPENER = r"(?:The|There|Then|They|This|He|She|It|We|But)\s"

_BOUNDARY = re.compile(
    rf"""[.!?…] (?:
        {_FULL_STOP} (?<!\.\.) (?<!…) (?=\s)                # a plain stop, whatever follows
      | {_FULL_STOP} ["'”’)\]_]{{0,4}} (?=\s[^a-z])          # '"Stop!" he said' goes on
      | (?=\s{_OPENER})                                     # '... at 5 p.m. The ...'
    )""",
    re.VERBOSE,
)
_LAST_OF_SENTENCE = ".!?…\"'”’)]_"


def split_sentences(passage: str) -> list[str]:
    """Split a passage whose words are separated by single spaces."""
    sentences = []
    start = 0
    for boundary in _BOUNDARY.finditer(passage):
        sentences.append(passage[start : boundary.end()])
        start = boundary.end() + 1
    sentences.append(passage[start:])
    return sentences


def has_boundary(passage: str) -> bool:
    return _BOUNDARY.search(passage) is not None


def ends_sentence(line: str, following: str = "anything") -> bool:
    """Whether a sentence ends with `line`. By default, whether it does whatever follows."""
    if line[-1] not in _LAST_OF_SENTENCE:
        return False
    tail = line[-16:]
    return len(tail) in map(re.Match.end, _BOUNDARY.finditer(f"{tail} {following[:8]}"))
