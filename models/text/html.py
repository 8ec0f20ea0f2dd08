"""The text that HTML shows, with a blank line wherever a block begins or ends."""

import re
from collections import Counter
from collections.abc import Iterator

from nearkb.models.text.names import word_set

_INLINE = word_set(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q rp rt ruby s samp small "
    "span strike strong sub sup time tt u var wbr"
)
_BLOCKS = word_set(
    "address article aside audio blockquote body br button caption center col colgroup dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img input legend li link main meta ol option p "
    "picture pre section select source summary table tbody td textarea tfoot th thead tr ul video"
)
_HIDDEN = word_set("code del head iframe math nav noscript rp rt script style sup svg template title")
ELEMENTS = _INLINE | _BLOCKS | _HIDDEN

_TAG_OR_BRACKET = re.compile(
    r"""<(?: (/?) ([a-z][\w:-]*+) ((?:\s++[\w:@.-]++ (?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?)*+) \s*+(/?)>
          | (!--) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING_TAG = re.compile(r"</([\w:-]++)\s*+>")
# In "a<b and n=3 or c>d", neither does the first attribute have a value, nor is any value quoted.
_REAL_ATTRIBUTES = re.compile(r"""\A\s++[\w:@.-]++\s*+=|=\s*+["']""")
_DECLARATION = re.compile(r"<(?:!doctype|\?xml)\s[^<>]*>|<!\[CDATA\[|\]\]>", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_PART_CHARS = 8_192
_MAX_DEPTH = 500


def page_text(page: str) -> Iterator[str]:
    """The paragraphs of a whole page, in which all that looks like markup is markup."""
    return filter(str.strip, _shown(page, is_page=True).split("\n\n"))


def without_tags(text: str) -> str:
    """For text with some tags in it. Entities stay, and so does a bracket that opens no tag, as in `x < 3`."""
    # Most reviews have no other tag, and making a parser takes longer than reading one.
    if "<" not in (broken := _BREAK.sub("\n\n", text)):
        return broken
    text = _DECLARATION.sub("", text)
    escaped = text.replace("&", "&amp;")
    markup = _only_real_tags(escaped)
    return text if markup == escaped.replace("<", "&lt;") else _shown(markup, is_page=False)


def _only_real_tags(text: str) -> str:
    """Escapes the other brackets. What is hidden is cut out here, since the parser may hide all that follows it."""
    closed, comments_end = set(map(str.lower, _CLOSING_TAG.findall(text))), text.rfind("-->")
    parts: list[str] = []
    hiding: list[tuple[str, int]] = []
    open_counts, at = Counter[str](), 0
    while found := _TAG_OR_BRACKET.search(text, at):
        parts.append(text[at : found.start()])
        closing, name, attributes, self_closing, comment = found.groups("")
        name, at, as_text = name.lower(), found.end(), "&lt;" + found[0][1:]
        if comment and at <= comments_end:
            at = text.index("-->", at) + len("-->")
        elif not (self_closing or name in closed or (name in ELEMENTS and _may_be_attributes(attributes))):
            parts.append(as_text)
        elif name not in _HIDDEN:
            # The parser drops a closing tag that closes nothing, and a fragment's first tag may have been cut off.
            parts.append(found[0] + "<br>" if closing and name not in _INLINE else found[0])
        elif not closing and not self_closing:
            # It is text, unless its closing tag comes.
            hiding.append((name, len(parts)))
            open_counts[name] += 1
            parts.append(as_text)
        else:
            while closing and open_counts[name]:
                innermost, start = hiding.pop()
                open_counts[innermost] -= 1
                del parts[start:]
                if innermost == name:
                    break
            parts.append("" if name in _INLINE else "<br>")
    return "".join(parts) + text[at:]


def _may_be_attributes(attributes: str) -> bool:
    return not attributes or _REAL_ATTRIBUTES.search(attributes) is not None


def _shown(markup: str, is_page: bool) -> str:
    from lxml.etree import HTMLParser

    collector = _Collector(is_page)
    parser, start = HTMLParser(target=collector, huge_tree=True), 0  # type: ignore[arg-type]
    while start < len(markup):
        end = found if (found := markup.find("<", start + _PART_CHARS)) > 0 else len(markup)
        parser.feed(markup[start:end].replace("\0", ""))
        start = end
        # The parser searches all the open elements for each stray closing tag, so they must stay few.
        if collector.depth > _MAX_DEPTH or start == len(markup):
            parser.close()
    return "".join(collector.parts)


class _Collector:
    """Receives the parser's events."""

    def __init__(self, is_page: bool) -> None:
        self.parts: list[str] = []
        self.depth = self._hidden = self._preformatted = 0
        self._blocks = int(is_page)

    def start(self, tag: str, attributes: object) -> None:
        self._pass(tag, 1)

    def end(self, tag: str) -> None:
        self._pass(tag, -1)

    def data(self, text: str) -> None:
        if not self._hidden:
            # Outside any block, a line break may be all that parts two records.
            keeps_lines = self._preformatted or not self._blocks
            self.parts.append(text if keeps_lines else text.replace("\n", " ").replace("\r", " "))

    def close(self) -> None:
        self.depth = self._hidden = self._preformatted = 0

    def _pass(self, tag: str, step: int) -> None:
        self.depth += step
        self._hidden += step * (tag in _HIDDEN)
        self._preformatted += step * (tag == "pre")
        if tag == "img":
            self.parts.append(" ")
        elif tag not in _INLINE:
            self._blocks += step * (tag not in ("html", "body"))
            self.parts.append("\n\n")
