"""Feeds files through `nearkb up`, twice, and compares the KB topics with `mine`: python -m bench.stream PATH..."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bench.measure import NEARKB, measure
from nearkb.kb.store import Store
from nearkb.schemas.settings import Cluster
from nearkb.workers.broker import LOOPBACK, free_port
from tests.harness.totals import check_topics_against_store


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(paths: tuple[Path, ...]) -> None:
    port = free_port()
    cluster = Cluster(f"{LOOPBACK}:{port}")
    with TemporaryDirectory() as folder:
        kb = Path(folder, "kb")
        mined = measure("mine", *paths, "--kb", kb, "--concepts-out", Path(folder, "concepts.jsonl"))
        print(f"{mined.report}mine: {mined.wall_seconds:.1f} s")
        up = subprocess.Popen([NEARKB, "up", "--data", folder, "--port", str(port)], stderr=subprocess.PIPE, text=True)
        try:
            for _ in range(3):
                next(line for line in up.stderr if "Ready" in line)
            for attempt in ("feed --wait", "the same again"):
                fed = measure("feed", "--wait", *paths, "--brokers", cluster.brokers)
                check_topics_against_store(cluster.brokers, cluster.topics, Store(kb))
                ratio = fed.wall_seconds / mined.wall_seconds
                print(f"{attempt}: {fed.wall_seconds:.1f} s, {ratio:.2f} of mine's time; totals equal")
            asked = measure("near", "table", "-n", 3, "--brokers", cluster.brokers)
            print(f"near, from the topics: {asked.wall_seconds:.1f} s")
        finally:
            up.terminate()
            up.communicate()


if __name__ == "__main__":
    main()
