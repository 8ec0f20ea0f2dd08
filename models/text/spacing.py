"""Mends the spaces that are missing between sentences, and those that hyphenation left inside words."""

import re

from nearkb.models.text.frequencies import RAREST, frequencies

# Both begin with their mark, for which the search is quick.
_GLUED = re.compile(r"""[.!?…](?<=[A-Za-z\d)"”%.!?].)(?=[A-Za-z])""")
_BROKEN = re.compile(r"- (?<=[A-Za-z]{2}- )(?=([A-Za-z]{2,20}+)(?![\w-]))")
_GLUED_WITH = re.compile(r"(?<!\S)w/(?=[A-Za-z]{2})(?!out\b)")
_GLUED_BULLET = re.compile(r"[-•‣∙▪●◦][^\W\d_]")
_LAST_WORD = re.compile(r"[A-Za-z]+$")
_NEXT_WORD = re.compile(r"[A-Za-z]{1,30}+(?:['’][a-z]{1,2})?(?![\w(/=@]|\.[a-z])")
_ADDRESS = re.compile(r"://|www\.|@\w|[/\\=_]\w")
_NEARBY = 80
# In lower case only these begin a sentence, since "example.com" and "notes.txt" do not.
_OPENERS = frozenset(
    {"the", "this", "that", "these", "there", "they", "then", "i", "it", "its", "we", "he", "she", "you", "my", "our"}
    | {"but", "and", "also", "so", "if", "when", "not", "very", "just", "however", "after", "would", "will", "great"}
)
_ENDINGS_OF_NAMES = frozenset({"com", "org", "net", "gov", "edu", "js", "io", "co", "uk", "txt", "pdf", "jpg", "exe"})
# Tenths of a Zipf: a billion words, and then ten times likelier as one word than as two.
_CERTAIN, _MARGIN = 90, 10


def with_missing_spaces(passage: str) -> str:
    """`desk.The` is two sentences, `w/spoon` two words, and `•Mug` an item of a list."""
    passage = _GLUED_WITH.sub("w/ ", passage) if "w/" in passage else passage
    passage = passage[1:] if _GLUED_BULLET.match(passage) else passage
    return _GLUED.sub(_spaced, passage)


def with_whole_words(passage: str) -> str:
    """`car- pet` is a carpet, but `two- or three-piece` stays."""
    return _BROKEN.sub(_joined, passage) if "- " in passage else passage


def _spaced(mark: re.Match[str]) -> str:
    passage, at = mark.string, mark.start()
    before = passage[max(0, at - _NEARBY) : at].rpartition(" ")[2]
    following = _NEXT_WORD.match(passage, at + 1)
    if not following or _ADDRESS.search(before):
        return mark[0]
    word = re.split("['’]", following[0])[0]
    if mark[0] != "." or before.endswith("."):
        return f"{mark[0]} "
    last = _LAST_WORD.search(before)
    if last and len(last[0]) == 1 and not before[:-1].endswith(("'", "’")):
        return mark[0]  # "e.g." and "U.S.A."
    is_capitalised = word.istitle() or (word.isupper() and frequencies().is_english(word.lower()))
    opens = word in _OPENERS or (is_capitalised and word.lower() not in _ENDINGS_OF_NAMES)
    return ". " if opens else "."


def _joined(hyphen: re.Match[str]) -> str:
    found = _LAST_WORD.search(hyphen.string[max(0, hyphen.start() - 20) : hyphen.start()])
    assert found is not None
    first, second, known = found[0].lower(), hyphen[1].lower(), frequencies()
    if hyphen[1].istitle():
        return hyphen[0]
    whole = max(known.in_english(first + second), known.in_english((first + second).removesuffix("s")))
    as_two = known.in_english(first) + known.in_english(second) - _CERTAIN
    return "" if whole > max(RAREST, as_two + _MARGIN) else hyphen[0]
