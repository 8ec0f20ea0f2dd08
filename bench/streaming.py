"""The three workers together against the paper's pipeline, and what they leave on the broker."""

import time

import psutil

from bench.cluster import drain, frozen, workers
from bench.measure import cpu_seconds
from bench.texts import first_bytes, passages
from nearkb import api
from tests.harness.kafka import Kafka


def run(texts, scratch):
    books = {book.name: "\n\n".join(passages([book])) for book in first_bytes(texts.books, 25_000_000)}
    messages = {str(number): sentence for number, sentence in enumerate(texts.sentences)}
    with Kafka(scratch) as kafka:
        for name, documents, baseline in [
            ("long documents", books, texts.books_baseline),
            ("one sentence a message", messages, texts.baseline(texts.sentences)),
        ]:
            with workers(kafka, scratch) as fleet:
                extract, pids = fleet.members[0], [member.process.pid for member in fleet.members]
                with frozen(psutil.Process(pids[0])):
                    api.feed(documents, fleet.cluster)
                before, started = list(map(cpu_seconds, pids)), time.perf_counter()
                drain(fleet.cluster)
                wall = time.perf_counter() - started
                spent = [cpu_seconds(pid) - earlier for pid, earlier in zip(pids, before, strict=True)]
                tokens, sentences = extract.metric("nearkb_tokens_total"), extract.metric("nearkb_sentences_total")
                rate = tokens / sum(spent)
                yield f"{name}: {rate:,.0f} tokens a CPU second against {baseline:,.0f}: {rate / baseline:.1f} times"
                costs = ", ".join(
                    f"{m.stage} {1e6 * s / sentences:.0f}" for m, s in zip(fleet.members, spent, strict=True)
                )
                yield f"  {sentences:,.0f} sentences, {sentences / wall:,.0f} a second; CPU microseconds each: {costs}"
                yield f"  bytes on the broker for each: {_bytes_by_topic(scratch, fleet.cluster.prefix, sentences)}"


def _bytes_by_topic(folder, prefix, sentences):
    sizes = {}
    for segment in folder.rglob(f"{prefix}.*/*.log"):
        topic = segment.parent.name.rpartition("-")[0].removeprefix(f"{prefix}.")
        sizes[topic] = sizes.get(topic, 0) + segment.stat().st_size
    return ", ".join(f"{topic} {size / sentences:.0f}" for topic, size in sorted(sizes.items()) if size)
