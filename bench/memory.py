"""Each worker's memory on text with ever-new words, the scorer stalled for the first half."""

import subprocess
import time
from contextlib import ExitStack
from random import Random
from threading import Thread

import psutil

from bench.cluster import drain, fast_producer
from bench.measure import NEARKB
from nearkb.cluster.admin import connect
from nearkb.cluster.progress import status
from nearkb.schemas.topics import STAGES
from tests.harness.kafka import wait_until
from tests.harness.totals import random_text

# Each document has about 220 tokens, of which a tenth are words never seen before.
_DOCUMENTS, _NEW_WORDS = 54_000, 22


def run(bench, scratch):
    random, cluster, peaks = Random(0), bench.kafka().new_cluster(), dict.fromkeys(STAGES, 0)
    producer, options = fast_producer(cluster), ["--brokers", cluster.brokers, "--prefix", cluster.prefix]

    def send(count):
        for _ in range(count):
            words = ("".join(random.choices("abcdefghiklmnoprstuvy", k=9)) for _ in range(_NEW_WORDS))
            filler = " ".join(f"It was {word}, they said." for word in words)
            producer.produce(cluster.topics.texts[0], f"{random_text(random, 8)} {filler}", random.randbytes(8))
        producer.flush()

    def sample():
        while True:
            try:
                peaks.update(
                    {name: max(peaks[name], each.memory_info().rss // 10**6) for name, each in workers.items()}
                )
            except psutil.NoSuchProcess:
                return
            time.sleep(0.05)

    with connect(cluster) as admin, ExitStack() as stack:
        admin.ensure_topics()
        workers = {}
        for stage in STAGES:
            command = [NEARKB, "worker", stage, "--data", scratch, *options]
            workers[stage] = stack.enter_context(psutil.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(workers[stage].kill)
        Thread(target=sample, daemon=True).start()
        send(5)
        drain(cluster)
        yield f"MB after one page: {peaks}"
        workers["score"].suspend()
        send(bench.sized(_DOCUMENTS) // 2)
        wait_until(lambda: status(admin)[0].lag == 0, 600, pause=0.5)
        workers["score"].resume()
        yield f"peak MB half-way: {peaks}"
        send(bench.sized(_DOCUMENTS) // 2)
        drain(cluster)
        yield f"peak MB at the end: {peaks}"
