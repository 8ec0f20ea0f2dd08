"""The `aggregate` worker against the same sums in Quix Streams, on the books' pair updates.

Both get the same batches, and Quix is also tried with one update a message. The worker does more: it keeps a ledger,
counts objects and relations, and publishes facts. It is timed with and without evidence.
"""

import json
import subprocess
import sys
from pathlib import Path

import psutil

from bench.cluster import drain, fast_producer, frozen
from bench.measure import cpu_seconds
from bench.scorer import candidate_messages
from bench.texts import passages
from nearkb.cluster.admin import connect
from nearkb.models.loading import load_scorer
from nearkb.schemas.messages import CONFIDENCE_SCALE
from nearkb.schemas.settings import Mining
from nearkb.workers.batches import decode_scores
from nearkb.workers.scoring import score_messages
from tests.harness.fleet import Fleet
from tests.harness.kafka import wait_until

_PARTITIONS = 4


def run(bench, scratch):
    kafka, candidates = bench.kafka(), candidate_messages(passages(bench.texts.some_books(1 / 2)))
    messages = score_messages(load_scorer(Mining()), "bench", candidates, _PARTITIONS)[0]
    batches = [(str(partition), _updates(message)) for partition, own in messages.items() for message in own]
    singles = [(update[0], [update]) for _, updates in batches for update in updates]

    def rates():
        ours = (
            _our_seconds(kafka.new_cluster(partitions=_PARTITIONS), scratch, messages, Mining(evidence=evidence))
            for evidence in (True, False)
        )
        theirs = (_quix_seconds(kafka.new_cluster(), scratch, each) for each in (batches, singles))
        full, bare, batched, single = (len(singles) / max(seconds, 0.01) for seconds in (*ours, *theirs))
        return full, bare, batched, single, full / max(batched, single), bare / max(batched, single)

    full, bare, batched, single, full_ratio, bare_ratio = bench.medians(rates)
    yield f"{len(singles):,} pair updates; a CPU second, by Quix: {batched:,.0f} in batches, {single:,.0f} singly"
    yield f"nearkb: {full:,.0f}, or {full_ratio:.1f} times the better"
    yield f"nearkb without evidence: {bare:,.0f}, or {bare_ratio:.1f} times"


def _updates(message):
    pairs = (pair for piece in decode_scores(message).entries for each in piece.sentences for pair in each.pairs)
    return [(pair.key, pair.confidence / CONFIDENCE_SCALE) for pair in pairs]


def _our_seconds(cluster, scratch, messages, mining):
    with Fleet(cluster, scratch / cluster.prefix, mining=mining) as fleet:
        wait_until((member := fleet.start("aggregate", session_timeout=120)).is_ready)
        before = cpu_seconds(member.process.pid)
        with frozen(psutil.Process(member.process.pid)):
            _send(cluster, cluster.topics.scores, ({"partition": p, "value": m} for p in messages for m in messages[p]))
        drain(cluster)
        return cpu_seconds(member.process.pid) - before


def _quix_seconds(cluster, scratch, messages):
    source, sink = f"{cluster.prefix}.updates", f"{cluster.prefix}.totals"
    records = [{"key": key, "value": json.dumps(updates)} for key, updates in messages]
    results = sum(len(dict(updates)) for _, updates in messages)
    command = [sys.executable, Path(__file__).with_name("quix_sums.py"), cluster.brokers, cluster.prefix]
    with connect(cluster) as admin:
        admin.client.create_topics(
            {name: {"num_partitions": _PARTITIONS, "replication_factor": 1} for name in (source, sink)}
        )

        def written():
            return sum(admin.offsets(admin.partitions(sink), committed=True).values())

        with subprocess.Popen([*command, scratch / cluster.prefix]) as process:
            try:
                _send(cluster, source, [{"key": "a|b", "value": '[["a|b", 1]]'}])
                earlier, before = wait_until(written), cpu_seconds(process.pid)
                with frozen(process):
                    _send(cluster, source, records)
                wait_until(lambda: written() >= earlier + results, 600)
                return cpu_seconds(process.pid) - before
            finally:
                process.kill()


def _send(cluster, topic, records):
    producer = fast_producer(cluster)
    for record in records:
        producer.produce(topic, **record)
    producer.flush()
