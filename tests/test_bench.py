"""Each benchmark runs on a tiny input, so that none rots. Nothing here depends on how long it takes."""

import lzma
import re
from importlib import import_module
from random import Random

import pytest

from bench.__main__ import SECTIONS
from bench.setting import Bench
from bench.texts import Texts
from tests.harness.totals import random_text


@pytest.fixture(scope="module")
def bench(tmp_path_factory, kafka, pipeline):
    data, random = tmp_path_factory.mktemp("data"), Random(0)

    def paragraphs(count, sentences):
        return "\n\n".join(random_text(random, sentences) for _ in range(count))

    for folder in "text", "spatial", "books":
        (data / folder).mkdir()
    for name, text in {
        **{f"books/{number}.txt": paragraphs(120, 1) for number in range(12)},
        "text/modern.txt": paragraphs(100, 3),
        "text/coco_captions_val2017.txt.xz": paragraphs(50, 1),
        "text/alfred_instructions.txt.xz": paragraphs(50, 1),
        "text/en_ewt-ud-dev.conllu.xz": "# text = A cup\n1\tA\ta\tDET\tDT\n2\tcup\tcup\tNOUN\tNN\n",
        "spatial/procthor_placements.tsv": "kind\tobject\tplace\tweight\nreceptacle\tcup\ttable\t20\n",
    }.items():
        (data / name).write_bytes(lzma.compress(text.encode()) if name.endswith(".xz") else text.encode())
    return Bench(Texts(data, data / "books", data, scale=0.002, pipeline=pipeline), lambda: kafka, rounds=1)


@pytest.mark.parametrize("section", SECTIONS)
def test_a_section_gives_figures(bench, section, tmp_path):
    lines = list(import_module(f"bench.{section}").run(bench, tmp_path))
    assert lines
    assert all(re.search(r"\d", line) for line in lines)
