"""Commands that ask the KB a question."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from nearkb.cli import options
from nearkb.cli.printing import inert, note, print_table
from nearkb.cluster.snapshot import open_snapshot
from nearkb.kb.export import as_text
from nearkb.models.common import shipped
from nearkb.models.objects.vocabulary import read_names
from nearkb.schemas.answers import RankedPair
from nearkb.schemas.events import Evidence, RelationCount
from nearkb.schemas.limits import MAX_LISTED_NAMES
from nearkb.schemas.settings import Cluster, Mining

_FIGURES = ("score", "f0", "f2", "f3", "fact")
_USUAL_LIMIT = 20
_among = click.option("--among", type=options.FILE, help="A list of names, one a line. Exactly those are ranked.")
_limit = click.option("--limit", "-n", type=options.POSITIVE, help=f"By default {_USUAL_LIMIT}, or all of --among.")


def kb_or_starter(command: Callable[..., Any]) -> Callable[..., Any]:
    @options.kb
    @click.option("--starter", is_flag=True, help="The KB that ships with nearkb, in place of --kb.")
    @wraps(command)
    def choose(kb: Path | None, starter: bool, **values: Any) -> Any:
        # --starter wins over a NEARKB_KB in the environment.
        if starter and click.get_current_context().get_parameter_source("kb") == click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError("Give --kb or --starter, not both.")
        return command(kb=shipped.STARTER if starter else kb, **values)

    return choose


@click.command()
@click.argument("typed", metavar="OBJECT", nargs=-1, required=True)
@kb_or_starter
@_among
@_limit
@options.naming
@options.cluster
def where(
    typed: tuple[str, ...], kb: Path | None, among: Path | None, limit: int | None, mining: Mining, cluster: Cluster
) -> None:
    """List the places that an object is in, and what it is on or in, the likeliest first."""
    thing = " ".join(typed)
    with open_snapshot(kb or cluster, replace(mining, evidence=False)) as base:
        answer = base.where(thing, _limit_for(limit, among), _names_in(among))
    _list_unread(answer.unread)
    rows = [
        (each.ground, each.relation, each.kind, each.score, each.prior, each.sentences or "expected")
        for each in answer.placements
    ]
    print_table(("where", "relation", "kind", "score", "prior", "sentences"), rows)


@click.command()
@click.argument("typed", metavar="OBJECT...", nargs=-1, required=True)
@kb_or_starter
@_among
@_limit
@options.naming
@options.cluster
def near(
    typed: tuple[str, ...], kb: Path | None, among: Path | None, limit: int | None, mining: Mining, cluster: Cluster
) -> None:
    """List what is found near an object, or near several, the best first. Quote a name of several words."""
    typed = tuple(name for argument in typed for name in argument.split(",") if name.strip())
    with open_snapshot(kb or cluster, replace(mining, evidence=False)) as base:
        scene = base.near(*typed, limit=_limit_for(limit, among), among=_names_in(among))
    _list_unread(scene.unread)
    given = list(dict.fromkeys(naming.object for naming in scene.given))
    if len(given) == 1:
        pairs = [(each.object, each.pairs[0]) for each in scene.neighbours]
        print_table(
            ("object", *_FIGURES, "prior", "relation"), [(n, *_figures(p), p.prior, _basis(p)) for n, p in pairs]
        )
    else:
        seen = [[name for name, pair in zip(given, each.pairs, strict=True) if pair.f3] for each in scene.neighbours]
        rows = [
            (n.object, n.score, ", ".join(own) or "expected") for n, own in zip(scene.neighbours, seen, strict=True)
        ]
        print_table(("object", "score", "seen with"), rows)


@click.command()
@click.argument("rows", type=options.FILE)
@click.argument("columns", type=options.FILE, required=False)
@click.option("--where", "is_where", is_flag=True, help="The score of the row's being on or in the column.")
@kb_or_starter
@options.naming
@options.cluster
def matrix(rows: Path, columns: Path | None, is_where: bool, kb: Path | None, mining: Mining, cluster: Cluster) -> None:
    """Print `near`'s score for every two names of one list or two, as TSV. A name that cannot be read gets zeros."""
    row_names = read_names(rows)
    column_names = read_names(columns) if columns else row_names
    with open_snapshot(kb or cluster, replace(mining, evidence=False)) as base:
        scores, unread = base.matrix(row_names, column_names, is_where)
    _list_unread(unread)
    sys.stdout.buffer.write("\t".join(["object", *map(as_text, column_names)]).encode() + b"\n")
    for name, row in zip(row_names, scores, strict=True):
        cells = msgspec.json.encode(row.tolist())[1:-1].replace(b",", b"\t")
        sys.stdout.buffer.write(as_text(name).encode() + b"\t" + cells + b"\n")


@click.command()
@click.argument("a")
@click.argument("b")
@kb_or_starter
@options.naming
@options.cluster
def why(a: str, b: str, kb: Path | None, mining: Mining, cluster: Cluster) -> None:
    """Show a pair's figures, its relations and its best sentences."""
    with open_snapshot(kb or cluster, mining, about=[a]) as base:
        explained = base.why(a, b)
    pair = explained.pair
    click.echo(f"{pair.a} | {pair.b}: {'a fact' if pair.fact else 'not a fact'}, score {pair.score:.3f}")
    click.echo(f"f0 {pair.f0}  f1 {pair.f1:.2f}  f2 {pair.f2:.3f}  f3 {pair.f3}  f4 {pair.f4:.3f}")
    counts = f"{pair.a} {explained.a_sentences}, {pair.b} {explained.b_sentences}"
    click.echo(f"relatedness {pair.relatedness:.2f}  sentences: {counts}")
    if pair.f0:
        click.echo(f"prior {pair.prior:.3f}, moved by {pair.score - pair.prior:+.3f}")
    else:
        click.echo(f"prior {pair.prior:.3f}. No sentence in the KB mentions both, so this is only expected.")
    if pair.relations:
        click.echo("relations: " + ", ".join(f"{_stated(pair, each)} {each.sentences}" for each in pair.relations))
    for evidence in explained.evidence:
        click.echo(f"\n{evidence.confidence:.2f}  {_highlighted(evidence)}")
        click.secho(f"      {inert(evidence.document)}", dim=True)
        if evidence.relation or evidence.confidence <= 0.5:
            click.secho(f"      {_stated(pair, evidence) if evidence.relation else 'read as not near'}", dim=True)


@click.command()
@kb_or_starter
@options.limit
@options.naming
@options.cluster
def facts(kb: Path | None, limit: int, mining: Mining, cluster: Cluster) -> None:
    """List the best facts."""
    with open_snapshot(kb or cluster, replace(mining, evidence=False)) as base:
        best = base.facts(limit)
    if best:
        print_table(("a", "b", *_FIGURES[:-1], "relation"), ((p.a, p.b, *_figures(p)[:-1], _basis(p)) for p in best))
    else:
        note("The KB has no facts yet. `nearkb export` lists all its pairs.")


def _names_in(among: Path | None) -> list[str] | None:
    return read_names(among) if among else None


def _limit_for(limit: int | None, among: Path | None) -> int:
    return limit or (MAX_LISTED_NAMES if among else _USUAL_LIMIT)


def _list_unread(unread: Mapping[str, str]) -> None:
    for reason in unread.values():
        note(f"Not ranked: {reason}")


def _figures(pair: RankedPair) -> Sequence[object]:
    return pair.score, pair.f0, pair.f2, pair.f3, "yes" if pair.fact else "no"


def _basis(pair: RankedPair) -> str:
    return _stated(pair, pair.relations[0]) if pair.relations else "near" if pair.f3 else "expected"


def _stated(pair: RankedPair, said: RelationCount | Evidence) -> str:
    if said.relation is None or said.subject is None:
        return said.relation or "near"
    return f"{said.subject} {said.relation.replace('_', ' ')} {pair.b if said.subject == pair.a else pair.a}"


def _highlighted(evidence: Evidence) -> str:
    text = inert(evidence.text)
    for start, end in sorted([evidence.a_span, evidence.b_span], reverse=True):
        text = text[:start] + click.style(text[start:end], bold=True) + text[end:]
    return text
