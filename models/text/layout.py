"""From raw text to sentences: tells the line breaks of hard-wrapped prose from those between records.

A break is judged from the lines of its own sentence and those before it. Appending lines therefore
leaves earlier passages as they were, unless they read as the rest of an unfinished sentence.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from nearkb.models.text.sentences import ends_sentence, split_sentences

_MAX_RUN_LINES = 64
_MIN_WRAP_WIDTH = 30
_MAX_WRAP_WIDTH = 130
_MAX_CARRIED_VOTES = 4

_DANGLING = re.compile(
    r"(?:[,;]|--|—|\b(?:a|an|the|of|and|or|but|to|from|into|with|at|its|their|my|your|our|than|as"
    r"|is|are|was|were|had|that|which|who|said|he|she|they|we|I|Mrs?\.|Dr\.|St\.))$"
)
_RECORD_OPENER = re.compile(r"(?:an?|the|two|three|four|some|several|many|there|this|my)\b", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_EMPHASIS = re.compile(r"(?<![\w*])[*_]{1,3}(?=[^\W_])|(?<=[^\s*_])[*_]{1,3}(?![\w*])")
_LIST_MARK = re.compile(r"(?:[-*•]|#+|\d{1,3}\)) ")
_PUNCTUATED = re.compile(r"[.!?…:;,—-][\"'”’)\]_]*$")


class Passage(NamedTuple):
    """Whole sentences on one line, with single spaces. `line` is where it began, from 1."""

    line: int
    text: str


def plain(text: str) -> str:
    """One spelling for each accented letter, without marks of emphasis or characters that do not show."""
    text = _COLOUR_CODE.sub("", text)
    if "_" in text or "*" in text:
        text = _EMPHASIS.sub("", text)
    if text.isascii():
        return text
    for invisible in "\u00ad\u200b\u2060\ufeff":
        text = text.replace(invisible, "")
    return unicodedata.normalize("NFC", text)


def sentences_of(text: str) -> list[str]:
    lines = plain(text).splitlines()
    joined = [" ".join(lines[0].split())] if len(lines) == 1 else [passage.text for passage in passages(lines)]
    return [sentence for passage in joined if passage for sentence in split_sentences(passage)]


def passages(lines: Iterable[str]) -> Iterator[Passage]:
    """Join wrapped lines, and keep records apart."""
    carried_votes = last_line = 0
    for run in _runs(lines):
        if run[0].line > last_line + 1:
            # Records seldom have blank lines between them, and short paragraphs would pass for records.
            carried_votes = max(carried_votes, 0)
        last_line = run[-1].line
        votes = carried_votes + _wrap_votes([line.text for line in run])
        if len(run) > 1 and votes > 0:
            yield Passage(run[0].line, " ".join(line.text for line in run))
        else:
            yield from run
        carried_votes = max(-_MAX_CARRIED_VOTES, min(votes, _MAX_CARRIED_VOTES))


def _runs(lines: Iterable[str]) -> Iterator[list[Passage]]:
    """Group lines between the breaks that surely end a sentence."""
    run: list[Passage] = []
    for number, line in enumerate(lines, 1):
        text = " ".join(line.split())
        if run and (not text or _starts_afresh(run[-1].text, text)):
            yield run
            run = []
        if text:
            run.append(Passage(number, text))
            if ends_sentence(text) or len(run) == _MAX_RUN_LINES:
                yield run
                run = []
    if run:
        yield run


def _starts_afresh(line: str, following: str) -> bool:
    if ends_sentence(line, following) or line.startswith("#") or _LIST_MARK.match(following):
        return True
    opens_sentence = following[0].isupper() and not following.isupper() and _RECORD_OPENER.match(following)
    return bool(opens_sentence) and not _DANGLING.search(line[-8:])


def _wrap_votes(run: list[str]) -> int:
    """Positive when the lines look like wrapped prose, negative when they look like records."""
    if len(run) == 1:
        return 0 if _PUNCTUATED.search(run[0][-8:]) is None else -1
    width = max(map(len, run))
    capitalised = not run[0].lstrip("\"'“‘")[:1].islower()
    votes = -2
    if _PUNCTUATED.search(run[-1][-8:]):
        votes = 3 if capitalised and run[-1][0].islower() else 1 if len(run[-1]) < 0.7 * width else 0
    if len(split_sentences(run[0])) > 1 or len(split_sentences(run[-1])) > 1:
        votes += 2
    for line, following in pairwise(run):
        next_word = following.partition(" ")[0]
        if _DANGLING.search(line[-8:]):
            votes += 4
        elif not capitalised or (following[0].isupper() and next_word != "I" and not following.isupper()):
            votes -= 1
        elif _RECORD_OPENER.match(following):
            votes -= next_word.lower() != "the"
        else:
            votes += 1
        if not _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH or len(line) + 1 + len(next_word) < 0.85 * width:
            votes -= 2
        elif len(line) + 1 + len(next_word) > width:
            votes += 1
    return votes
