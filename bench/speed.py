"""`mine` against the paper's pipeline, on one core: python -m bench.speed PATH..."""

import os
import re
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from bench.measure import measure
from nearkb.models.text.files import FileReader, list_files

_SAMPLE_CHARS = 600_000


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(paths: tuple[Path, ...]) -> None:
    """Needs en_core_web_sm. It parses a random sample of the same text, at its best batch size, already loaded."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import spacy

    texts = [document.text for document in FileReader(print).documents(list_files(paths))]
    share = min(1, _SAMPLE_CHARS / sum(map(len, texts)))
    sample = Random(0).sample(texts, max(1, round(share * len(texts))))
    nlp = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger", "parser"])
    baseline = 0.0
    for batch_size in (32, 128, 512):
        started = time.process_time()
        tokens = sum(map(len, nlp.pipe(sample, batch_size=batch_size)))
        baseline = max(baseline, tokens / (time.process_time() - started))

    with TemporaryDirectory() as folder:
        outputs = ("--kb", Path(folder, "kb"), "--concepts-out", Path(folder, "concepts.jsonl"))
        cost = measure("mine", *paths, *outputs, "--jobs", 1, "--device", "cpu")
    tokens = int(re.search(r"tokens: ([\d,]+)", cost.report)[1].replace(",", ""))
    print(f"tagger and parser: {baseline:,.0f} tokens per CPU second")
    print(f"mine with concepts: {tokens / cost.cpu_seconds:,.0f} tokens per CPU second, on {tokens:,} tokens")
    print(f"ratio: {tokens / cost.cpu_seconds / baseline:.1f}")


if __name__ == "__main__":
    main()
