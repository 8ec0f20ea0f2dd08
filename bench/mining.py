"""`mine`, with concepts, against the paper's pipeline."""

from functools import partial
from tempfile import TemporaryDirectory

from bench import documents
from bench.measure import measure
from bench.texts import passages


def run(bench, scratch):
    texts, one_core_seconds = bench.texts, []

    def mine(*paths, cores=1):
        with TemporaryDirectory(dir=scratch) as out:
            return measure(
                "mine", *paths, "--kb", out, "--concepts-out", f"{out}/concepts", "--device", "cpu", cores=cores
            )

    def compared(paths, clean):
        cost, baseline = mine(*paths), texts.baseline(clean)
        one_core_seconds.append(cost.wall_seconds)
        return cost.tokens, cost.tokens / cost.cpu_seconds, baseline, cost.tokens / cost.cpu_seconds / baseline

    yield f"one page, whole process: {bench.medians(lambda: (mine(texts.page).wall_seconds,))[0]:.2f} s"
    for name, paths, clean in [
        ("captions", [texts.captions], passages([texts.captions])),
        ("web pages", [documents.pages(texts.modern, scratch / "pages")], texts.modern),
        ("records with tags", [documents.records(texts.modern, scratch / "records")], texts.modern),
        ("books", texts.books, passages(texts.books)),
    ]:
        tokens, rate, baseline, ratio = bench.medians(partial(compared, paths, clean))
        yield f"{name}, {tokens:,} tokens: {rate:,.0f} a CPU second against {baseline:,.0f}: {ratio:.1f} times"
    (gain,) = bench.medians(lambda: (one_core_seconds.pop() / mine(*texts.books, cores=2).wall_seconds,))
    yield f"books, two cores against one: {gain:.2f} times"
