"""From sending a sentence to reading its committed KB update, at a fifth of full load."""

import json
import time
from itertools import cycle, islice
from threading import Thread

import psutil
from confluent_kafka import Consumer, TopicPartition

from bench.cluster import client_settings, drain, fast_producer, frozen, workers
from bench.measure import spread
from nearkb.cluster.partitioning import partition_of
from tests.harness.kafka import Kafka

_PROBE, _PAIR = b"Anvil %d: the anvil is on the trampoline.", "anvil|trampoline"
_TICKS, _TICK_SECONDS = 2_000, 0.01
_FULL_LOAD_MESSAGES = 60_000


def run(bench, scratch):
    yield from _timed(bench, bench.kafka(), scratch)
    with Kafka(scratch / "kafka", flushes=True) as kafka:
        yield from (f"flushing each write, {line}" for line in _timed(bench, kafka, scratch))


def _timed(bench, kafka, scratch):
    with workers(kafka, scratch) as fleet:
        cluster, sentences = fleet.cluster, cycle(bench.texts.sentences)
        producer, ticks = fast_producer(cluster, linger_ms=0), bench.sized(_TICKS)

        def send(messages):
            for message in messages:
                producer.produce(cluster.topics.texts[0], message)
            producer.flush()

        with frozen(psutil.Process(fleet.members[0].process.pid)):
            send(islice(sentences, bench.sized(_FULL_LOAD_MESSAGES)))
        started = time.perf_counter()
        drain(cluster)
        rate = bench.sized(_FULL_LOAD_MESSAGES) / (time.perf_counter() - started) / 5
        sent, seen = [], []
        listener = Thread(target=_listen, args=(cluster, seen, bench.rounds * ticks))
        listener.start()
        time.sleep(2)
        started = time.perf_counter()
        for tick in range(bench.rounds * ticks):
            time.sleep(max(0, started + tick * _TICK_SECONDS - time.perf_counter()))
            sent.append(time.perf_counter())
            send([_PROBE % tick, *islice(sentences, max(0, round(rate * _TICK_SECONDS) - 1))])
        listener.join()
    delays = [end - start for start, end in zip(sent, seen, strict=True)]
    for start in range(0, len(delays), ticks):
        yield f"at {rate:,.0f} sentences a second: {spread(delays[start : start + ticks], 0.99)}"


def _listen(cluster, seen, probes):
    """The nth probe is in the KB once the pair's f0 reaches n."""
    consumer = Consumer(client_settings(cluster, group_id="bench", isolation_level="read_committed"))
    consumer.assign([TopicPartition(cluster.topics.pairs, partition_of(_PAIR, cluster.partitions), 0)])
    while len(seen) < probes:
        if (record := consumer.poll(1)) is not None and record.key() == _PAIR.encode():
            seen += [time.perf_counter()] * (json.loads(record.value())["f0"] - len(seen))
    consumer.close()
