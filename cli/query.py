"""Commands that read the KB, from a mined folder or from the KB topics."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from nearkb.cli import options
from nearkb.cli.printing import inert, note, print_table
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Cluster, Mining

if TYPE_CHECKING:
    from nearkb.kb.queries import KnowledgeBase
    from nearkb.schemas.answers import RankedPair
    from nearkb.schemas.events import Evidence

_kb = options.setting("--kb", type=options.FOLDER, help="A mined folder. Without it, the KB topics are read.")
_FIGURES = ("score", "f0", "f2", "f3", "fact")


@click.command()
@click.argument("typed", metavar="OBJECT...", nargs=-1, required=True)
@_kb
@options.naming
@options.limit
@options.cluster
def near(typed: tuple[str, ...], kb: Path | None, mining: Mining, limit: int, cluster: Cluster) -> None:
    """List what is found near an object, or near several, the best first. Quote a name of several words."""
    from nearkb.kb.names import Names

    names = Names(mining)
    with ExitStack() as opened:
        base = opened.enter_context(_open(kb, cluster, (form for text in typed for form in names.forms(text))))
        if not kb and not all(any(map(base.has_neighbours, names.forms(text))) for text in typed):
            base = opened.enter_context(_open(kb, cluster))
        namings = [names.with_neighbours(base, text) for text in typed]
        neighbours = base.near([naming.object for naming in namings], limit)
    for naming in (naming for naming in namings if naming.similarity):
        note(f"The KB has nothing near {naming.typed!r}, so the similar {naming.object!r} stands in for it.")
    if not neighbours:
        note(f"No sentence puts anything else near {' or '.join(repr(naming.object) for naming in namings)} yet.")
    elif len(namings) == 1:
        print_table(("object", *_FIGURES), ((each.object, *_figures(each.pairs[0])) for each in neighbours))
    else:
        rows = ((n.object, n.score, ", ".join(p.b if p.a == n.object else p.a for p in n.pairs)) for n in neighbours)
        print_table(("object", "score", "seen with"), rows)


@click.command()
@click.argument("a")
@click.argument("b")
@_kb
@options.naming
@options.cluster
def why(a: str, b: str, kb: Path | None, mining: Mining, cluster: Cluster) -> None:
    """Show a pair's figures and its best sentences."""
    from nearkb.kb.names import Names

    names = Names(mining)
    with _open(kb, cluster, names.forms(a), with_evidence=True) as base:
        a, b = names.exact(base, a), names.exact(base, b)
        pair = base.pair(a, b)
        if pair is None:
            raise NearKBError(f"No sentence in the KB mentions both {a!r} and {b!r}.")
        click.echo(f"{pair.a} | {pair.b}: {'a fact' if pair.fact else 'not a fact'}, score {pair.score:.3f}")
        click.echo(f"f0 {pair.f0}  f1 {pair.f1:.2f}  f2 {pair.f2:.3f}  f3 {pair.f3}  f4 {pair.f4:.3f}")
        counts = f"{pair.a} {base.sentences(pair.a)}, {pair.b} {base.sentences(pair.b)}"
        click.echo(f"relatedness {pair.relatedness:.2f}  sentences: {counts}")
        for evidence in base.evidence(a, b):
            click.echo(f"\n{evidence.confidence:.2f}  {_highlighted(evidence)}")
            click.secho(f"      {inert(evidence.document)}", dim=True)


@click.command()
@_kb
@options.limit
@options.cluster
def facts(kb: Path | None, limit: int, cluster: Cluster) -> None:
    """List the best facts."""
    with _open(kb, cluster) as base:
        best = base.top_facts(limit)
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
    kb: Path | None, cluster: Cluster, about: Iterable[str] = (), with_evidence: bool = False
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
        copy_kb(admin, store, set(about), with_evidence)
        yield KnowledgeBase(store)


def _figures(pair: "RankedPair") -> tuple[object, ...]:
    return pair.score, pair.f0, pair.f2, pair.f3, "yes" if pair.fact else "no"


def _highlighted(evidence: "Evidence") -> str:
    text = inert(evidence.text)
    for start, end in sorted([evidence.a_span, evidence.b_span], reverse=True):
        text = text[:start] + click.style(text[start:end], bold=True) + text[end:]
    return text
