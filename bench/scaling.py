"""`mine` on a folder of books and on a tenth of it: python -m bench.scaling FOLDER"""

from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from bench.measure import measure
from nearkb.models.text.files import list_files


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = list_files([folder])
    Random(0).shuffle(files)
    totals = list(accumulate(file.stat().st_size for file in files))
    tenth = min(range(len(files)), key=lambda last: abs(totals[last] - totals[-1] / 10))
    costs = []
    for last in (tenth, len(files) - 1):
        with TemporaryDirectory() as kb:
            costs.append(cost := measure("mine", *files[: last + 1], "--kb", kb))
        print(f"{totals[last] / 1e6:.1f} MB: {cost.wall_seconds:.1f} s, peak {cost.peak_bytes / 1e6:.0f} MB a process")
    slowdown = costs[1].wall_seconds / costs[0].wall_seconds
    print(f"{totals[-1] / totals[tenth]:.1f} times the text takes {slowdown:.1f} times as long")


if __name__ == "__main__":
    main()
