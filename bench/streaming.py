"""The three workers together against the paper's pipeline, and what they leave on the broker."""

from functools import partial

import psutil

from bench.cluster import drain, frozen, workers
from bench.measure import cpu_seconds
from bench.texts import passages
from nearkb import api
from nearkb.schemas.topics import STAGES


def run(bench, scratch):
    texts, kafka, sizes = bench.texts, bench.kafka(), []

    def streamed(documents, clean):
        with workers(kafka, scratch) as fleet:
            extract, pids = fleet.members[0], [member.process.pid for member in fleet.members]
            with frozen(psutil.Process(pids[0])):
                api.feed(documents, fleet.cluster)
            before = list(map(cpu_seconds, pids))
            drain(fleet.cluster)
            spent = [cpu_seconds(pid) - earlier for pid, earlier in zip(pids, before, strict=True)]
            tokens, sentences = extract.metric("nearkb_tokens_total"), extract.metric("nearkb_sentences_total")
        sizes.append(_bytes_by_topic(kafka.logs, fleet.cluster.prefix, sentences))
        rate, baseline = tokens / sum(spent), texts.baseline(clean)
        return rate, baseline, rate / baseline, *(1e6 * seconds / sentences for seconds in spent)

    books = {book.name: passages([book]) for book in texts.some_books(1 / 2)}
    paragraphs = [paragraph for book in books.values() for paragraph in book]
    for name, documents, clean in [
        ("long documents", {name: "\n\n".join(book) for name, book in books.items()}, paragraphs),
        ("one sentence a message", {str(n): text for n, text in enumerate(texts.sentences)}, texts.sentences),
    ]:
        rate, baseline, ratio, *costs = bench.medians(partial(streamed, documents, clean))
        yield f"{name}: {rate:,.0f} tokens a CPU second against {baseline:,.0f}: {ratio:.1f} times"
        yield f"  CPU microseconds a sentence: {dict(zip(STAGES, map(round, costs), strict=True))}"
        yield f"  bytes on the broker for each: {sizes[-1]}"


def _bytes_by_topic(folder, prefix, sentences):
    sizes = {}
    for segment in folder.rglob(f"{prefix}.*/*.log"):
        topic = segment.parent.name.rpartition("-")[0].removeprefix(f"{prefix}.")
        sizes[topic] = sizes.get(topic, 0) + segment.stat().st_size
    return ", ".join(f"{topic} {size / sentences:.0f}" for topic, size in sorted(sizes.items()) if size)
