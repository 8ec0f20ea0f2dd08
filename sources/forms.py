"""Tells structured text from prose, so that no field of it is mined by mistake."""

import re

from nearkb.models.text.html import ELEMENTS

_JSON = re.compile(r"""\s*+(?:\{\s*+["}]|\[\s*+(?:[{\]]|\[\s*+["{]|"(?:[^"\\\n]|\\.)*+(?:"\s*+[],]|\Z)|\Z))""")
_XML_ROOT = re.compile(
    r"\s*+(?:<\?xml\s[^>]*+>\s*+|<!--.{0,2000}?-->\s*+|<!DOCTYPE\s[^>]*+>\s*+){0,5}<([\w:.-]++)([^<>]*+)>", re.I | re.S
)
_HEADER = r"[\w-]++:.*+\n(?:[ \t].*+\n)*+"
# A delivery note says "Received: two chairs".
_MAIL_HEADER = r"(?i:MIME-Version:|Content-Type:|Message-ID:|Received:\s*+(?:from\s|by\s|\())"
# A book's "{Illustration: The mill}" has one field, with a capital.
_CAPTION = r"[A-Z]\w*+: (?![^}]*,\s*+\w++:)"
_FORMS = {
    "a Kafka Connect Struct as a string": r"Struct\{",
    "a Python literal": r"""[\[(]?\s*+\{\s*+u?'[^'\n]*+'\s*+:|[\[(]'[^'\n]*+'[],]|b['"].*['"]\s*+\Z""",
    "an object as a program prints it": rf"\[?(?:[\w.$]++[{{(\[]\w++=|\{{(?!{_CAPTION})\s*+\w++\s*+[=:]\s*+\S)",
    "key=value pairs": r"""(?:[\w.-]++=(?:"(?:[^"\\\n]|\\.)*+"|[^\s&]*+)[ &]?){2,}+(?:\n|\Z)""",
    "PDF": r"%PDF-",
    "PostScript": r"%!PS",
    "RTF": r"\{\\rtf",
    "a calendar or an address card": r"BEGIN:V(?:CALENDAR|CARD)",
    "a mailbox": r"From \S++ .*\d{4}\n[\w-]++:",
    "mail": rf"(?={_HEADER}[\w-]++:)(?:{_HEADER}){{0,60}}?{_MAIL_HEADER}",
}
_FORM = re.compile("\\s*+(?:" + "|".join(f"({pattern})" for pattern in _FORMS.values()) + ")")
_OPENING_CHARS = 20_000


def looks_like_json(text: str) -> bool:
    """An object, or an array of objects or strings. `[10:00] …` and `[sic]` are neither."""
    return _JSON.match(text, 0, _OPENING_CHARS) is not None


def unread_form(text: str) -> str | None:
    """The name of a form that nearkb does not read, if the text begins in one."""
    if found := _FORM.match(text, 0, _OPENING_CHARS):
        return list(_FORMS)[(found.lastindex or 1) - 1]
    root = _XML_ROOT.match(text, 0, _OPENING_CHARS)
    if not root or (root[1].lower() in ELEMENTS and root[1].lower() != "svg"):
        return None
    # A chat's line begins with <name> too, and closes nothing.
    is_xml = text.lstrip().startswith("<?xml") or "=" in root[2] or "</" in text[:_OPENING_CHARS]
    return ("SVG" if root[1].lower() == "svg" else "XML") if is_xml else None
