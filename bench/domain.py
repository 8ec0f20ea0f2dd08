"""How the ranking of ProcTHOR's receptacles grows with the sentences mined from its domain, ALFRED."""

import lzma
from itertools import pairwise
from random import Random

import numpy as np

from bench.measure import measure
from nearkb.kb.names import Names
from nearkb.kb.store import Store
from nearkb.schemas.settings import Mining
from nearkb.training.evaluation import places

_SIZES = (100, 1_000, 10_000, 150_000)
_RANKINGS = ("the prior", "plain counts", "classified counts", "the score")


def run(bench, scratch):
    texts = bench.texts
    lines = lzma.decompress((texts.data / "text/alfred_instructions.txt.xz").read_bytes()).decode().splitlines()
    Random(0).shuffle(lines)
    task, names = places.procthor_receptacles(texts.data), Names(Mining())
    for start, stop in pairwise([0, *sorted(set(map(bench.sized, _SIZES)))]):
        (part := scratch / f"{stop}.txt").write_text("\n".join(lines[start:stop]))
        measure("mine", part, "--input-format", "lines", "--kb", scratch / "kb", "--no-evidence")
        with Store(scratch / "kb") as store:
            scores = places.Layers(task, store, names).all()
        figures = (f"{name} {np.mean(task.precisions(scores[name])):.3f}" for name in _RANKINGS)
        yield f"{min(stop, len(lines)):,} instructions: {', '.join(figures)}"
