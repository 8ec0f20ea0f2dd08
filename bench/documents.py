"""Paragraphs written out in each input format, with the markup that such files have."""

import csv
import json
import re
from html import escape
from pathlib import Path

import pyarrow
import pyarrow.parquet

_LINKED = re.compile(r"(?<= )[A-Z][a-z]{5,}")
_STRESSED = re.compile(r"(?<= )[a-z]{11,}")
_PAGE_PARAGRAPHS = 40
_MENU = "".join(f'<li class="item"><a href="/section/{n}" title="Section {n}">Section {n}</a></li>' for n in range(40))
_OPENING = (
    f"<!DOCTYPE html><html><head><title>A page</title><style>{'.item { margin: 0 auto } ' * 40}</style>"
    f"<script>{'window.seen.push(1); ' * 100}</script></head><body><nav><ul>{_MENU}</ul></nav><main>"
)


def _marked_up(paragraph: str) -> str:
    linked = _LINKED.sub(r'<a href="/wiki/\g<0>" class="link">\g<0></a>', escape(paragraph))
    return _STRESSED.sub(r"<b>\g<0></b>", linked)


def pages(paragraphs: list[str], path: Path) -> Path:
    path.mkdir()
    for start in range(0, len(paragraphs), _PAGE_PARAGRAPHS):
        own = enumerate(map(_marked_up, paragraphs[start : start + _PAGE_PARAGRAPHS]), 1)
        body = "".join(f'<div class="text"><p>{text}<sup>[{number}]</sup></p></div>\n' for number, text in own)
        (path / f"{start}.html").write_text(f"{_OPENING}{body}</main></body></html>")
    return path


def records(paragraphs: list[str], path: Path) -> Path:
    """As a shop exports its reviews: with ids, entities and line breaks as tags."""
    texts = (escape(paragraph).replace(". ", ".<br /><br />", 1) for paragraph in paragraphs)
    lines = (json.dumps({"id": number, "stars": 4, "text": text}) for number, text in enumerate(texts))
    return _written(path, ".jsonl", "\n".join(lines))


def plain(paragraphs: list[str], path: Path) -> Path:
    return _written(path, ".txt", "\n\n".join(paragraphs))


def json_array(paragraphs: list[str], path: Path) -> Path:
    return _written(path, ".json", json.dumps([{"text": text} for text in paragraphs], indent=1))


def markdown(paragraphs: list[str], path: Path) -> Path:
    marked = (_STRESSED.sub(r"**\g<0>**", _LINKED.sub(r"[\g<0>](/wiki/\g<0>)", text)) for text in paragraphs)
    return _written(path, ".md", "\n\n".join(marked))


def subtitles(paragraphs: list[str], path: Path) -> Path:
    lines = (line for paragraph in paragraphs for line in re.findall(r"\S.{0,60}(?= |$)", paragraph))
    times = "{0:02}:{1:02}:{2:02},000 --> {0:02}:{1:02}:{2:02},900"
    cues = (f"{n}\n{times.format(n // 3600, n // 60 % 60, n % 60)}\n{line}\n" for n, line in enumerate(lines, 1))
    return _written(path, ".srt", "\n".join(cues))


def table(paragraphs: list[str], path: Path) -> Path:
    with (path := path.with_suffix(".csv")).open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(paragraphs)])
    return path


def parquet(paragraphs: list[str], path: Path) -> Path:
    pyarrow.parquet.write_table(pyarrow.table({"text": paragraphs}), path := path.with_suffix(".parquet"))
    return path


def _written(path: Path, suffix: str, content: str) -> Path:
    (path := path.with_suffix(suffix)).write_text(content)
    return path


FORMATS = plain, records, json_array, table, parquet, pages, markdown, subtitles
