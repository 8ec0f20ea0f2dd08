"""Every format gives the KB of its plain text, and no damage to a file crashes its reader."""

import csv
import io
import json
import textwrap
from html import escape
from pathlib import Path
from random import Random

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from nearkb.kb.rows import OBJECTS, PAIRS
from nearkb.kb.store import Store
from nearkb.schemas.settings import Mining
from nearkb.sources.files import FileReader
from nearkb.sources.forms import unread_form
from nearkb.sources.streams import zstd
from nearkb.workers.mine import Miner
from tests.harness.totals import random_text

CASES = Path(__file__).parents[1] / "cases" / "files"
BOTH = {"cup|table": 1, "boat|lake": 1}
HYPHENATED = {"hammer", "carpet", "candle", "window", "pencil", "cupboard"}


@pytest.fixture
def mined(nearkb, tmp_path):
    def mine(path, *options, fails=False):
        said = nearkb("mine", path, *options, "--kb", tmp_path / "kb", "--count-repeats", fails=fails).stderr
        with Store(tmp_path / "kb") as store:
            return {key: totals.f0 for key, totals in store.scan(PAIRS)}, dict(store.scan(OBJECTS)), said

    return mine


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        *((name, BOTH) for name in ("page.html", "utf16.txt", "pdf-nul.txt", "gutenberg-smallprint-space.txt")),
        *((name, BOTH) for name in ("nan-other-field.jsonl", "surrogate-in-text.jsonl", "array-named.txt")),
        *((name, BOTH) for name in ("records.jsonl.zst", "records.parquet")),
        ("robot.log", {"cup|table": 1, "key|lock": 1, "boat|oar": 1}),
        ("recipe.md", {"onion|pot": 1, "bowl|salt": 1}),
        ("talk.srt", {"cup|table": 1, "boat|pier": 1, "fork|knife": 1, "bench|hammer": 1}),
        ("rolling.vtt", {"pan|stove": 1}),
        ("pdf-ligatures.txt", {"floor|flower": 1, "coffee|office": 1}),
    ],
)
def test_each_case_gives_its_pairs(mined, name, pairs):
    found, objects, _ = mined(CASES / name)
    assert found == pairs
    assert objects.keys().isdisjoint({"fish", "cheese", "cat", "button", "computer"})


@pytest.mark.parametrize(
    ("name", "field"), [("nested.jsonl", "data.text"), ("coco.json", "annotations.caption"), ("reviews.csv", "review")]
)
def test_a_field_is_named_by_its_path_and_listed_if_it_is_not(mined, name, field):
    assert repr(field) in mined(CASES / name, fails=True)[2]
    assert mined(CASES / name, "--text-field", field)[0] == BOTH


@pytest.mark.parametrize("name", ["one-bad-byte.txt", "one-bad-byte.jsonl"])
def test_a_bad_byte_loses_only_its_line(mined, name):
    pairs, _, said = mined(CASES / name, fails=True)
    assert (pairs, "line 2" in said) == (BOTH, True)


@pytest.mark.parametrize("name", ["pdf-hyphens.txt", "pdf-hyphens-u00ad.txt", "pdf-hyphens-pdfium.txt"])
def test_words_broken_at_a_lines_end_are_whole(mined, name):
    assert mined(CASES / name)[1].keys() & {*HYPHENATED, "pet", "board"} == HYPHENATED


def test_doubled_carriage_returns_end_no_sentence(mined):
    assert "sentences: 1;" in mined(CASES / "crcrlf.txt")[2]


@pytest.mark.parametrize(
    ("name", "form"),
    [("python-dicts.txt", "Python"), ("note.rtf", "RTF"), ("mail.eml", "mail"), ("text.zip", "archive")],
)
def test_what_is_not_read_is_refused_by_name(mined, name, form):
    pairs, _, said = mined(CASES / name, fails=True)
    assert (pairs, form in said.partition(" cannot be read: ")[2]) == ({}, True)


def test_an_image_in_a_folder_is_skipped_and_counted(mined, tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("icon.svg", "page.html"):
        (tmp_path / "site" / name).write_bytes((CASES / name).read_bytes())
    pairs, _, said = mined(tmp_path / "site")
    assert (pairs, "other media: 1." in said) == (BOTH, True)


def as_table(paragraphs, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(
        [("product", "text"), *(("sofa, bed", p) for p in paragraphs)]
    )
    return out.getvalue()


def as_parquet(paragraphs):
    parquet.write_table(pyarrow.table({"product": ["sofa"] * len(paragraphs), "text": paragraphs}), out := io.BytesIO())
    return out.getvalue()


def as_cues(paragraphs, mark):
    lines = enumerate(line for each in paragraphs for line in textwrap.wrap(each, 30))
    return "".join(
        f"{n}\n00:{n // 60:02}:{n % 60:02}{mark}000 --> 00:{n // 60:02}:{n % 60:02}{mark}900\n<i>{line}</i>\n\n"
        for n, line in lines
    )


def as_json_lines(paragraphs):
    return "".join(json.dumps({"product": "sofa", "text": each}) + "\n" for each in paragraphs)


WRAPPERS = {
    "wrapped.txt": lambda ps: "\n\n".join(textwrap.fill(each, 60) for each in ps),
    "glued.txt": lambda ps: "<br /><br />".join(escape(each.replace(". ", ".")) for each in ps),
    "wide.txt": lambda ps: "\r\n".join(ps).encode("utf-16"),
    "page.html": lambda ps: "<title>sofa</title>" + "".join(f"<div>{textwrap.fill(escape(p), 20)}</div>" for p in ps),
    "notes.md": lambda ps: (
        "---\ntags: [sofa, bed]\n---\n" + "".join(f"- [{p}](bed.md)\n\n```\nsofa\n```\n" for p in ps)
    ),
    "comma.csv": as_table,
    "semicolon.csv": lambda ps: as_table(ps, delimiter=";", quoting=csv.QUOTE_ALL),
    "tab.tsv": lambda ps: as_table(ps, delimiter="\t"),
    "records.parquet": as_parquet,
    "array.json": lambda ps: json.dumps([{"text": each, "product": "sofa"} for each in ps], indent=2),
    "records.jsonl": as_json_lines,
    "records.jsonl.zst": lambda ps: zstd.compress(as_json_lines(ps).encode()),
    "talk.srt": lambda ps: as_cues(ps, ","),
    "talk.vtt": lambda ps: "WEBVTT\n\nNOTE a sofa on a bed\n\n" + as_cues(ps, "."),
}


def wrapped(name, paragraphs):
    content = WRAPPERS[name](paragraphs)
    return content if isinstance(content, bytes) else content.encode()


def kb_of(folder, name, content):
    (folder / name).write_bytes(content)
    with Store(folder / f"{name}.kb", writable=True) as store, Miner(store, Mining(count_repeats=True)) as miner:
        miner.mine(FileReader(pytest.fail).documents([folder / name]))
        return dict(store.scan(PAIRS)), dict(store.scan(OBJECTS))


SENTENCES = st.integers().map(lambda seed: random_text(Random(seed), 1)) | st.sampled_from(
    ['The "red" café, she said, has a cup & a lamp.', "If x < 3, the kettle’s on the chair!"]
)


@settings(max_examples=10, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=5))
def test_text_in_any_format_gives_the_kb_of_the_plain_text(tmp_path_factory, paragraphs):
    folder = tmp_path_factory.mktemp("formats")
    # In subtitles, a line that is shown twice running was said once.
    paragraphs = list(dict.fromkeys(paragraphs))
    expected = kb_of(folder, "plain.txt", "\n\n".join(paragraphs).encode())
    assert expected[1]
    for name in WRAPPERS:
        assert kb_of(folder, name, wrapped(name, paragraphs)) == expected, name


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_damaged_file_is_read_or_refused_but_crashes_nothing(tmp_path, name):
    random = Random(0)
    whole, outcomes = wrapped(name, [random_text(random, 2) for _ in range(4)]), set()
    for _ in range(150):
        content = bytearray(whole)
        for _ in range(random.randint(1, 4)):
            at = random.randrange(len(content) + 1)
            content[at : at + random.choice([0, 1, 20, 10_000])] = random.choices(
                b'\0\xff"\\\n\r,;[]{}<>-:1a', k=random.randint(0, 3)
            )
        (tmp_path / name).write_bytes(content)
        errors = []
        documents = list(FileReader(errors.append).documents([tmp_path / name], [tmp_path / name]))
        assert all(document.text.encode() is not None and document.key for document in documents)
        assert all(name in str(error) for error in errors)
        outcomes.add((len(documents), len(errors)))
    assert len(outcomes) > 1


def test_a_caption_in_braces_is_prose_and_a_record_in_braces_is_not():
    assert unread_form("{Illustration: THE MILL, FROM THE ROAD}\n\nThe cup is on the table.") is None
    assert unread_form("{Email: ann@example.org, Text: A cup.}")
    assert unread_form("{text: 'A cup.'}")
