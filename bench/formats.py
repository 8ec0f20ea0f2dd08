"""`mine` on the same paragraphs in each input format, at two sizes ten times apart."""

from bench.documents import FORMATS
from bench.measure import measure


def run(bench, scratch):
    paragraphs, plain_seconds = bench.texts.modern[: len(bench.texts.modern) // 2], None
    for write in FORMATS:
        seconds = []
        for part in paragraphs[: len(paragraphs) // 10], paragraphs:
            name = f"{write.__name__}{len(part)}"
            cost = measure("mine", write(part, scratch / name), "--kb", scratch / f"{name}-kb", cores=1)
            seconds.append(cost.cpu_seconds)
        small, large = seconds
        plain_seconds = plain_seconds or large
        yield (
            f"{write.__name__}: {cost.tokens:,} tokens in {large:.1f} s, which is {large / small:.1f} times a tenth "
            f"of them, and {large / plain_seconds:.2f} times plain text"
        )
