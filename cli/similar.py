"""Commands about how alike concepts are."""

from pathlib import Path
from typing import get_args

import click

from nearkb.cli import options
from nearkb.cli.lines import line_batches, parse_row
from nearkb.cli.printing import inert, note, print_table
from nearkb.schemas.errors import NotFound
from nearkb.schemas.settings import Mining, SimilarityMethod


@click.command()
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option(
    "--method",
    type=click.Choice(get_args(SimilarityMethod)),
    default="vectors",
    show_default=True,
    help="All but the default are the paper's.",
)
@click.option("--cluster", "show_cluster", is_flag=True, help="List A's cluster, in place of its neighbours.")
@options.limit
@options.model
def similar(
    a: str | None, b: str | None, method: SimilarityMethod, show_cluster: bool, limit: int, model: Path | None
) -> None:
    """List concept A's neighbours, or print how alike A and B are and the properties that they share.

    Without arguments, read `a<TAB>b` lines and print one number a line.
    """
    from nearkb.models.loading import load_similarity

    if show_cluster and (a is None or b is not None):
        raise click.UsageError("--cluster takes one concept.")
    similarity = load_similarity(Mining(model=model))
    if a is None:
        for lines in line_batches():
            rows = {n: parse_row(n, line, 2, "two concepts and a tab") for n, line in lines.items() if line.strip()}
            scores = dict(zip(rows, similarity.between([(a, b) for a, b in rows.values()], method), strict=True))
            click.echo("".join(f"{scores[n]:.4f}\n" if n in scores else "\n" for n in lines), nl=False)
    elif b is not None:
        for unknown in (phrase for phrase in (a, b) if not similarity.knows(phrase)):
            note(f"No word of {unknown!r} is known.")
        click.echo(f"{similarity.between([(a, b)], method)[0]:.4f}")
        for shared in similarity.shared_properties(a, b):
            click.echo(f"both: {shared}")
    elif show_cluster:
        if (medoid := similarity.clusters([a])[0]) is None:
            raise NotFound(f"No word of {a!r} is in the concept space.")
        members = similarity.members(medoid)
        print_table([f"cluster of {medoid} ({len(members):,} concepts)"], [[name] for name in members[:limit]])
    elif neighbours := similarity.neighbours(a, limit, method):
        print_table(("concept", "similarity"), neighbours)
    else:
        raise NotFound(f"Nothing is like {a!r}.")


@click.command()
@options.model
def group(model: Path | None) -> None:
    """Read one concept a line, and print each group of variants of the same thing on a line, separated by tabs."""
    from nearkb.models.loading import load_vectors
    from nearkb.models.similarity.variants import group_variants

    lines = ((number, line) for batch in line_batches() for number, line in batch.items() if line.strip())
    concepts = (parse_row(number, line, 1, "one concept, without a tab")[0] for number, line in lines)
    for variants in group_variants(concepts, load_vectors(Mining(model=model))):
        click.echo("\t".join(map(inert, variants)))
