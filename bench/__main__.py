"""Runs the product and its baselines side by side: python -m bench DATA [SECTION...]"""

import os
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

_SPEED = "mining", "stages", "streaming", "latency", "aggregation", "queries", "memory", "scorer"
SECTIONS = *_SPEED, "formats", "growth", "interfaces", "tagger", "domain"
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_FOLDER)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--books", type=_FOLDER, help="A folder, in place of DATA's books.")
@click.option("--rounds", default=3, show_default=True, help="Ratios are the median of this many.")
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the size of each input.")
def main(data: Path, sections: tuple[str, ...], books: Path | None, rounds: int, scale: float) -> None:
    """DATA is laid out as for `nearkb train`. It needs the `dev` extra and en_core_web_sm, and an idle machine."""
    os.environ["OMP_NUM_THREADS"] = "1"
    from bench.setting import Bench
    from bench.texts import Texts
    from tests.harness.kafka import Kafka

    with TemporaryDirectory() as folder, ExitStack() as stack:
        kafka = cache(lambda: stack.enter_context(Kafka(Path(folder, "kafka"))))
        bench = Bench(Texts(data, books, Path(folder), scale), kafka, rounds)
        for section in sections or SECTIONS:
            print(f"\n{section}", flush=True)
            with TemporaryDirectory() as scratch:
                for line in import_module(f"bench.{section}").run(bench, Path(scratch)):
                    print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
