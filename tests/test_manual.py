"""Runs the manual's `python` and `sh` examples, and checks the options of those that cannot be run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from nearkb.cli.main import main
from tests.harness.server import serving

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNS_UNTIL_STOPPED = re.compile(r"nearkb (up|serve|watch)\b")


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def test_every_example_runs(nearkb, cluster, fleet, example, tmp_path):
    fleet.start_all()
    shutil.copytree(example.parent, tmp_path / "examples")
    nearkb("mine", example, "--kb", tmp_path / "demo-kb")
    variables = {"NEARKB_BROKERS": cluster.brokers, "NEARKB_PREFIX": cluster.prefix}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    examples = [block for page in PAGES for block in blocks(page, "python", "sh")]
    assert len(examples) > 10
    with serving("--kb", tmp_path / "demo-kb") as server:
        for language, code in examples:
            code = "\n".join(line for line in code.splitlines() if not RUNS_UNTIL_STOPPED.match(line))
            code = code.replace("curl ", "curl --fail --noproxy '*' ").replace("http://127.0.0.1:8400", server.url)
            program = [sys.executable] if language == "python" else ["bash", "-eo", "pipefail"]
            ran = subprocess.run([*program, "-c", code], cwd=tmp_path, env=os.environ | variables, capture_output=True)
            assert ran.returncode == 0, (code, ran.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    for _, code in blocks(page, "sh", "bash"):
        for line in re.findall(r"^nearkb (.*?)(?: &&.*)?$", code, re.MULTILINE):
            name, *arguments = shlex.split(line, comments=True)
            command = main.commands[name]
            command.make_parser(click.Context(command)).parse_args(arguments)
    for path, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower().replace("'", ""), re.MULTILINE)
            assert heading in [title.replace(" ", "-") for title in titles]
