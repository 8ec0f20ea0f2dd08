"""`mine`, with concepts, against the paper's pipeline."""

from itertools import count

from bench.measure import measure
from bench.texts import passages


def run(texts, scratch):
    runs = count()

    def mine(*paths, cores=1):
        outputs = "--kb", scratch / f"kb{next(runs)}", "--concepts-out", scratch / "concepts"
        return measure("mine", *paths, *outputs, "--device", "cpu", cores=cores)

    def compared(name, cost, baseline):
        whole, running = (cost.tokens / (cost.cpu_seconds - start) for start in (0, page.cpu_seconds))
        return (
            f"{name}, {cost.tokens:,} tokens: {whole:,.0f} a CPU second against {baseline:,.0f}: "
            f"{whole / baseline:.1f} times, or {running / baseline:.1f} without the start-up"
        )

    page = sorted(mine(texts.page) for _ in range(3))[1]
    yield f"one page, whole process: {page.wall_seconds:.2f} s"
    yield compared("books", one := mine(*texts.books), texts.books_baseline)
    yield compared("captions", mine(texts.captions), texts.baseline(passages([texts.captions])))
    yield f"two cores against one: {one.wall_seconds / mine(*texts.books, cores=2).wall_seconds:.2f} times"
