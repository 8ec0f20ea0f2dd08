"""The commands and the HTTP API on a KB of a million pairs."""

import shutil
import time
from collections import defaultdict
from http.client import HTTPConnection
from threading import Event, Thread
from urllib.parse import urlencode

from bench.cluster import fast_producer
from bench.measure import measure, spread
from bench.synthetic import Synthetic, write_kb
from nearkb import api
from nearkb.cluster.local_copy import cache_folder
from nearkb.schemas.events import pair_names
from tests.harness.kafka import wait_until
from tests.harness.server import serving

_PAIRS, _UPDATES_A_SECOND, _ROUNDS = 1_000_000, 2_000, 400


def run(bench, scratch):
    def seconds(*arguments):
        return bench.medians(lambda: (measure(*arguments).wall_seconds,))[0]

    kb = Synthetic()
    keys = kb.keys(bench.sized(_PAIRS))
    cluster = bench.kafka().new_cluster(partitions=4)
    write_kb(scratch / "kb", cluster.topics, records := kb.records(cluster.topics, keys))
    for name, arguments in [
        ("--help", ["--help"]),
        ("near, the commonest object", ["near", kb.names[0], "--kb", scratch / "kb"]),
        ("where", ["where", kb.names[0], "--kb", scratch / "kb"]),
        ("why", ["why", *pair_names(keys[0]), "--kb", scratch / "kb"]),
    ]:
        yield f"{name}: {seconds(*arguments):.2f} s"

    api.feed([], cluster)
    producer = fast_producer(cluster)
    for topic, latest in records.items():
        for key, value in latest.items():
            producer.produce(topic, value, key)
        producer.flush()
    del records
    asked = "near", kb.names[0], "--brokers", cluster.brokers, "--prefix", cluster.prefix
    yield f"near, from the topics: {measure(*asked).wall_seconds:.1f} s the first time, then {seconds(*asked):.2f} s"

    def after_updates():
        for key in kb.random.sample(keys, len(keys) // 1_000):
            producer.produce(cluster.topics.pairs, kb.pair_record(key), key)
        producer.flush()
        return (measure(*asked).wall_seconds,)

    yield f"  after a thousandth of the pairs have changed: {bench.medians(after_updates)[0]:.2f} s"
    shutil.rmtree(cache_folder(cluster, "queries"))

    started, done = time.perf_counter(), Event()
    with serving("--data", scratch / "serve", cluster=cluster) as server:
        wait_until(lambda: server.get("status")["source"] == "live", 600)
        yield f"serve catches up in {time.perf_counter() - started:.0f} s"
        updates = [(key, kb.pair_record(key)) for key in kb.random.sample(keys, len(keys) // 10)]
        flow = Thread(target=_keep_updating, args=(producer, cluster.topics.pairs, updates, done))
        flow.start()
        try:
            yield from _time_requests(server, kb, keys, bench.sized(_ROUNDS))
        finally:
            done.set()
            flow.join()


def _keep_updating(producer, topic, updates, done):
    sent = 0
    while not done.wait(0.05):
        for _ in range(_UPDATES_A_SECOND // 20):
            key, value = updates[(sent := sent + 1) % len(updates)]
            producer.produce(topic, value, key)
        producer.poll(0)
    producer.flush()


def _time_requests(server, kb, keys, rounds):
    """Objects are asked about as often as they are mentioned, so the slowest are asked most."""
    connection, times = HTTPConnection(server.url.removeprefix("http://")), defaultdict(list)
    for _ in range(rounds):
        a, b = pair_names(kb.random.choice(keys))
        one, *scene = (kb.random.choice(pair_names(kb.random.choice(keys))) for _ in range(4))
        for name, endpoint, parameters in [
            ("near", "near", {"object": one}),
            ("a scene of three", "near", {"object": scene}),
            ("where", "where", {"object": one}),
            ("pair", "pair", {"a": a, "b": b}),
            ("facts", "facts", {"offset": kb.random.randrange(1_000)}),
            ("objects", "objects", {"prefix": a[:2]}),
            ("similar", "similar", {"concept": f"{a} box"}),
        ]:
            started = time.perf_counter()
            connection.request("GET", f"/api/{endpoint}?{urlencode(parameters, doseq=True)}")
            response = connection.getresponse()
            assert response.read() and response.status == 200  # noqa: PT018
            times[name].append(time.perf_counter() - started)
    for name, taken in times.items():
        yield f"API, {name}, under {_UPDATES_A_SECOND:,} updates a second: {spread(taken, 0.95)}"
