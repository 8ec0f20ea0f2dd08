"""Splits a chunk, which is what stands between two spaces, into tokens as the Penn Treebank has them."""

import re

from nearkb.models.text.spellings import spellings

Token = tuple[str, str]
"""Its text and, if that is irregular, its norm: "n't" is "not"."""

_LETTER = r"[^\W\d_]"
_QUOTES = "'\"`´‚„«»「」『』（）〔〕【】《》〈〉⟦⟧"
_MARKS = rf"…,:;!?¿¡()\[\]{{}}<>_#*&。？！，、；：～·•‣{_QUOTES}"
_MONEY = r"(?:US|[AC])?\$|[£¥฿₠-₿]"
_PICTURES = r"[←-⯿\U0001f000-\U0001faff️‍⃣�]++|->|=>|<-(?!\d)|[¦©®°℃℉№℠™]"
_UNIT = r"(?:[kdcm]?m[²³]?|[µn]m|m/s|km/?h|mph|ha|yd|in|ft|[kmµ]?g|[mc]l|t|lb|oz|h?Pa|mbar|[kmgt]b|[KMGT]B?|%)"

_OPENER = re.compile(rf"{_PICTURES}|''|``|[{_MARKS}§%=—–]|\.\.++|\+(?!\d)|{_MONEY}")
_CLOSER = re.compile(
    rf"""(?: {_PICTURES} | '(?:[sS']|re|ve|ll|d) | [{_MARKS}—–] | \.\.++ | (?<=\d)(?:\+|{_MONEY}|{_UNIT})
           | (?:(?<=[\da-zß-öø-ɏ%²+|{_MARKS}-])|(?<=[A-ZÀ-Þ]{{2}})|(?<=°[CFK]))\. )\Z""",
    re.VERBOSE,
)
_JOINT = re.compile(
    rf"""{_PICTURES} | \.\.++ | …
       | (?<=[A-Za-z]{{2}}) (?:[;!?|\\*+"()\[\]{{}}]++(?=[\w$\#]) | [(\[])        # hammer;nails, mug(blue)
       | (?<=\d) (?:[)\]](?=[A-Za-z]) | [-+*^](?=[\d-]))                         # 1)cup, 3-4
       | (?<=[a-zß-ÿ{_QUOTES}]) \. (?=[A-ZÀ-Þ{_QUOTES}])
       | (?<={_LETTER}) [,•] (?={_LETTER}) | (?<=[a-z]{{2}}) (?:&(?=[A-Za-z]{{2}}) | \#(?=\d))
       | (?<=[^\W_]) [-–~:<>=/] (?={_LETTER})""",
    re.VERBOSE,
)
_DASH = re.compile(r"(--+|—)")
_ADDRESS = re.compile(
    r"""(?:[A-Za-z]:|\\)\\.*\w"""  # a Windows path
    r"|(?:[\w+.-]{2,}+://)?(?:[^\s@]++@)?(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[^\W_][\w-]*+\.)+[a-z]{2,})(?::\d+)?(?:[/?#].*)?"
)
# Nearly every chunk that is not one word. It needs none of the patterns above.
_PLAIN = re.compile(r"""(["(]?)([A-Za-z]*[a-z])(\.?[,;:!?")]*)""")


def split_chunk(chunk: str) -> list[Token]:
    exceptions = spellings().exceptions
    if chunk in exceptions:
        return exceptions[chunk]
    if chunk.isalpha():
        return [(chunk, "")]
    if (plain := _PLAIN.fullmatch(chunk)) and plain[2] not in exceptions and f"{plain[2]}." not in exceptions:
        return [(text, "") for text in (*plain[1], plain[2], *plain[3])]
    parts = _DASH.split(chunk)
    if len(parts) == 1 or "://" in parts[0]:
        return _peeled(chunk)
    # Old books put no spaces around a dash, so each side is a chunk of its own.
    return [token for at, part in enumerate(parts) if part for token in ([(part, "")] if at % 2 else split_chunk(part))]


def _peeled(core: str) -> list[Token]:
    """Takes marks off both ends until a word, an exception or something with joints is left."""
    exceptions = spellings().exceptions
    before: list[Token] = []
    after: list[Token] = []
    while core and core not in exceptions and not core.isalpha():
        opener = found[0] if (found := _OPENER.match(core)) else ""
        rest = core[len(opener) :]
        closer = found[0] if rest not in exceptions and (found := _CLOSER.search(rest)) else ""
        if not opener and not closer:
            break
        if opener and closer and core.removesuffix(closer) in exceptions:  # "'em," keeps its apostrophe
            opener, rest = "", core
        core = rest.removesuffix(closer)
        before += [(opener, "")] * bool(opener)
        after += [(closer, "")] * bool(closer)
    return [*before, *_at_joints(core), *reversed(after)]


def _at_joints(core: str) -> list[Token]:
    exceptions = spellings().exceptions
    if core in exceptions:
        return exceptions[core]
    cuts = [] if core.isalpha() or _ADDRESS.fullmatch(core) else [each.span() for each in _JOINT.finditer(core, 1)]
    bounds = [0, *(bound for cut in cuts for bound in cut), len(core)]
    texts = filter(None, map(core.__getitem__, map(slice, bounds, bounds[1:])))
    return [token for text in texts for token in exceptions.get(text, [(text, "")])]
