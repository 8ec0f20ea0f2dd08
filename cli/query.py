"""Commands that read the KB, from a mined folder or from the KB topics."""

import heapq
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from nearkb.cli import options
from nearkb.cli.printing import inert, note, print_table
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Cluster

if TYPE_CHECKING:
    from nearkb.kb.queries import KnowledgeBase, RankedPair
    from nearkb.schemas.events import Evidence

_kb = options.setting("--kb", type=options.FOLDER, help="A mined folder. Without it, the KB topics are read.")
_limit = click.option("--limit", "-n", type=options.POSITIVE, default=20, show_default=True)
_FIGURES = ("score", "f0", "f2", "f3", "fact")


@click.command()
@click.argument("name", metavar="OBJECT")
@_kb
@options.objects
@_limit
@options.cluster
def near(name: str, kb: Path | None, objects: Path | None, limit: int, cluster: Cluster) -> None:
    """List what is found near an object, the best first. Quote a name of several words."""
    with _open_about(kb, cluster, objects, [name]) as (base, (name,)):
        neighbours = base.neighbours(name)[:limit]
    if neighbours:
        print_table(("object", *_FIGURES), ((p.b if p.a == name else p.a, *_figures(p)) for p in neighbours))
    else:
        note(f"No sentence puts anything near {name!r} yet.")


@click.command()
@click.argument("a")
@click.argument("b")
@_kb
@options.objects
@options.cluster
def why(a: str, b: str, kb: Path | None, objects: Path | None, cluster: Cluster) -> None:
    """Show a pair's figures and its best sentences."""
    with _open_about(kb, cluster, objects, [a, b], with_evidence=True) as (base, (a, b)):
        pair = base.pair(a, b)
        if pair is None:
            raise NearKBError(f"No sentence in the KB mentions both {a!r} and {b!r}.")
        click.echo(f"{pair.a} | {pair.b}: {'a fact' if pair.fact else 'not a fact'}, score {pair.score:.3f}")
        click.echo(f"f0 {pair.f0}  f1 {pair.f1:.2f}  f2 {pair.f2:.3f}  f3 {pair.f3}  f4 {pair.f4:.3f}")
        click.echo(f"sentences: {pair.a} {base.sentences(pair.a)}, {pair.b} {base.sentences(pair.b)}")
        for evidence in base.evidence(a, b):
            click.echo(f"\n{evidence.confidence:.2f}  {_highlighted(evidence)}")
            click.secho(f"      {inert(evidence.document)}", dim=True)


@click.command()
@_kb
@_limit
@options.cluster
def facts(kb: Path | None, limit: int, cluster: Cluster) -> None:
    """List the best facts."""
    from nearkb.kb.queries import by_rank

    with _open(kb, cluster) as base:
        best = heapq.nsmallest(limit, base.pairs(only_facts=True), key=by_rank)
    if best:
        print_table(("a", "b", *_FIGURES[:-1]), ((pair.a, pair.b, *_figures(pair)[:-1]) for pair in best))
    else:
        note("The KB has no facts yet. `nearkb export` lists all its pairs.")


@click.command()
@click.option("--format", "format_name", type=click.Choice(["jsonl", "tsv"]), default="jsonl", show_default=True)
@click.option("--facts", "only_facts", is_flag=True, help="Only the pairs that are facts.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, allow_dash=True), default="-", help="A file to write.")
@_kb
@options.cluster
def export(format_name: str, only_facts: bool, output: str, kb: Path | None, cluster: Cluster) -> None:
    """Write out all pairs, or only facts."""
    from nearkb.kb.export import FORMATS

    with _open(kb, cluster) as base, click.open_file(output, "wb") as file:
        file.writelines(FORMATS[format_name](base.pairs(only_facts)))


@click.command()
@click.argument("topic", type=click.Choice(["pairs", "facts", "objects", "evidence", "concepts"]), default="pairs")
@click.option("--from-beginning", is_flag=True, help="Begin with what the topic already holds.")
@options.cluster
def watch(topic: str, from_beginning: bool, cluster: Cluster) -> None:
    """Follow KB updates, as one JSON object a line."""
    import msgspec

    from nearkb.workers.admin import connect
    from nearkb.workers.subscribe import records_between

    name = getattr(cluster.topics, topic)
    with suppress(KeyboardInterrupt), connect(cluster) as admin:
        starts = admin.offsets(admin.partitions(name), "EARLIEST" if from_beginning else "LATEST", committed=True)
        note(f"Following {name}.")
        for record in records_between(cluster, starts):
            a, _, b = record.key.decode().partition("|")
            sys.stdout.buffer.write((record.value or msgspec.json.encode({"a": a, "b": b, "retracted": True})) + b"\n")
            sys.stdout.flush()


@contextmanager
def _open(
    kb: Path | None, cluster: Cluster, about: Collection[str] = (), with_evidence: bool = False
) -> Iterator["KnowledgeBase"]:
    from nearkb.kb.queries import KnowledgeBase
    from nearkb.kb.store import Store

    if kb:
        with Store(kb) as store:
            yield KnowledgeBase(store)
        return
    from nearkb.workers.admin import connect
    from nearkb.workers.snapshot import copy_kb

    with connect(cluster) as admin, TemporaryDirectory() as folder, Store(Path(folder), writable=True) as store:
        copy_kb(admin, store, about, with_evidence)
        yield KnowledgeBase(store)


@contextmanager
def _open_about(
    kb: Path | None, cluster: Cluster, objects: Path | None, typed: list[str], with_evidence: bool = False
) -> Iterator[tuple["KnowledgeBase", list[str]]]:
    """The KB, and its own names for the objects that the user typed."""
    from nearkb.models.vocabulary import readings

    about = () if kb else [name for text in typed for name in readings(text, objects)]
    with _open(kb, cluster, about, with_evidence) as base:
        names = []
        for text in typed:
            if (name := next(filter(base.sentences, readings(text, objects)), None)) is None:
                raise NearKBError(f"No sentence in the KB mentions {text!r} as an object.")
            names.append(name)
        yield base, names


def _figures(pair: "RankedPair") -> tuple[object, ...]:
    return pair.score, pair.f0, pair.f2, pair.f3, "yes" if pair.fact else "no"


def _highlighted(evidence: "Evidence") -> str:
    text = inert(evidence.text)
    for start, end in sorted([evidence.a_span, evidence.b_span], reverse=True):
        text = text[:start] + click.style(text[start:end], bold=True) + text[end:]
    return text
