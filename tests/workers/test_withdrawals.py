"""Taking text back on real Kafka."""

import json
import time
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource

from nearkb import api
from nearkb.cluster.admin import connect
from nearkb.cluster.progress import status
from nearkb.kb.store import Store
from nearkb.schemas.settings import Mining
from nearkb.workers.runtime import agent
from tests.harness.fleet import Fleet
from tests.harness.kafka import produce, read_latest, read_records, wait_until
from tests.harness.server import serving
from tests.harness.totals import check_topics_against_store, distinct, random_text, standing_pairs

CUP, CAT, KEY = b"The cup is on the table.", b"The cat is on the sofa.", b"The key is in the lock."
SECRET = "The violin is in the attic, said Ann of 555 0199."


def pairs(cluster):
    api.feed([], cluster, wait=True)
    return {key: pair["f0"] for key, pair in standing_pairs(cluster.brokers, cluster.topics).items()}


def send_to(cluster, partition, key, value, **options):
    with closing(KafkaProducer(bootstrap_servers=cluster.brokers)) as producer:
        producer.send(cluster.topics.texts[0], value, key, partition=partition, **options).get(60)


def rebuild(nearkb, cluster, fleet):
    fleet.stop(*fleet.members)
    nearkb("reset", "--yes", cluster=cluster)
    fleet.start_all()


def standing_concepts(cluster):
    """What a subscriber who follows docs/topics.md is left with."""
    events = []
    for event in (json.loads(record.value) for record in read_records(cluster.brokers, cluster.topics.concepts)):
        if event["withdrawn"]:
            name, until = event["document"], event["timestamp"]
            events = [e for e in events if name not in (e["document"], *e["keys"]) or e["timestamp"] > until]
        else:
            events.append(event)
    return {sentence["text"] for event in events for sentence in event["sentences"]}


def test_a_tombstone_in_any_partition_withdraws_its_key_everywhere_and_for_good(nearkb, cluster, fleet, tmp_path):
    extract, _, aggregate = fleet.start_all()
    send_to(cluster, 0, b"ann", " ".join(distinct(SECRET, 20)).encode())
    send_to(cluster, 0, b"ann", CUP)
    send_to(cluster, 0, b"bob", CUP)
    send_to(cluster, 0, b"eve", json.dumps({"id": "ann", "text": KEY.decode()}).encode())
    with serving("--data", tmp_path, cluster=cluster) as server:
        server.wait_for(pairs=3, facts=1)
        send_to(cluster, 1, b"ann", None)
        assert pairs(cluster) == {"cup|table": 1, "key|lock": 1}
        server.wait_for(pairs=2, facts=0)
        assert server.get("near", object="violin")["given"][0]["sentences"] == 0
        assert server.get("facts")["items"] == []
        assert [quote["document"] for quote in server.get("pair", a="cup", b="table")["evidence"]] == ["bob"]

    # A subscriber to release 0.1's topics expects no tombstone but on the facts.
    for topic in (cluster.topics.pairs, cluster.topics.objects, cluster.topics.evidence, cluster.topics.concepts):
        assert all(record.value for record in read_records(cluster.brokers, topic))
    assert read_latest(cluster.brokers, cluster.topics.facts) == {}
    assert read_latest(cluster.brokers, cluster.topics.objects)["violin"]["sentences"] == 0
    assert read_latest(cluster.brokers, cluster.topics.evidence)["attic|violin"]["evidence"] == []
    assert not any("555" in text for text in standing_concepts(cluster))
    assert extract.metric("nearkb_withdrawals_total") == aggregate.metric("nearkb_repeated_sentences_total") == 1
    assert aggregate.metric("nearkb_withdrawn_sentences_total") == 21

    send_to(cluster, 0, b"ann", SECRET.encode())
    send_to(cluster, 1, b"bob", CAT)
    send_to(cluster, 0, b"bob", None)
    assert pairs(cluster) == {"attic|violin": 1, "key|lock": 1}
    versions = [
        json.loads(r.value)["version"]
        for r in read_records(cluster.brokers, cluster.topics.pairs)
        if r.key == b"attic|violin"
    ]
    assert versions == sorted(set(versions))
    rebuild(nearkb, cluster, fleet)
    assert pairs(cluster) == {"attic|violin": 1, "key|lock": 1}


def test_a_tombstone_that_a_wrong_clock_defeats_is_not_silent_and_forget_still_works(nearkb, cluster, fleet):
    *_, aggregate = fleet.start_all()
    send_to(cluster, 0, b"ann", CUP, timestamp_ms=int(time.time() + 600) * 1000)
    assert pairs(cluster)
    send_to(cluster, 1, b"ann", None)
    assert pairs(cluster)
    assert aggregate.metric("nearkb_spared_by_timestamp_total") > 0
    assert "nearkb forget --id" in aggregate.log.read_text()
    assert "objects: 1." in nearkb("forget", "--id", "ann", cluster=cluster).stderr
    assert pairs(cluster) == {}
    assert "nothing of 'ann'" in nearkb("forget", "--id", "ann", cluster=cluster, fails=True).stderr


def test_feeding_twenty_and_forgetting_five_equals_mining_fifteen(nearkb, cluster, fleet, tmp_path):
    fleet.start_all()
    random, books = Random(0), [tmp_path / ("five" if n < 5 else "fifteen") / f"{n}.txt" for n in range(20)]
    for book in books:
        book.parent.mkdir(exist_ok=True)
        book.write_text("\n".join(random_text(random, 3) for _ in range(40)))
    nearkb("feed", *books, cluster=cluster)
    lines = (line for book in books[:5] for line in book.read_text().splitlines())
    held = sum(bool(each.objects) for analysis in api.Analyser().analyse_all(lines) for each in analysis.sentences)
    books[0].unlink()
    assert api.forget(cluster, paths=tmp_path / "five").sentences == held > 500
    nearkb("mine", *books[5:], "--kb", tmp_path / "kb")
    check_topics_against_store(cluster.brokers, cluster.topics, Store(tmp_path / "kb"))
    rebuild(nearkb, cluster, fleet)
    pairs(cluster)
    check_topics_against_store(cluster.brokers, cluster.topics, Store(tmp_path / "kb"))


def test_all_the_pieces_of_a_long_document_follow_its_key(cluster, fleet):
    fleet.start_all()
    cups, cats = (" ".join(distinct(text.decode(), 9_000)) for text in (CUP, CAT))
    assert api.feed({"book": cups}, cluster) > 2
    api.feed({"book": cats}, cluster, replace=True)
    assert pairs(cluster) == {"cat|sofa": 9_000}
    produce(cluster, [(b"book", None)])
    assert pairs(cluster) == {}


@pytest.mark.parametrize("who", ["feed", "workers"])
def test_a_files_new_text_replaces_its_old_only_on_request(nearkb, cluster, fleet, tmp_path, who):
    notes = tmp_path / "notes.txt"
    extract, *_ = fleet.start_all()
    for text in (CUP + b"\n" + SECRET.encode(), KEY):
        notes.write_bytes(text)
        nearkb("feed", notes, cluster=cluster)
    assert len(pairs(cluster)) == 3
    if who == "workers":
        fleet.replace(extract, mining=Mining(replace=True))
    notes.write_bytes(CAT + b"\n" + CUP)
    nearkb("feed", notes, *["--replace"] * (who == "feed"), cluster=cluster)
    assert pairs(cluster) == {"cup|table": 1, "cat|sofa": 1}


def test_a_compacted_topic_and_debezium_replace_and_other_topics_add(cluster, tmp_path):
    pages, posts, rows = names = [f"{cluster.prefix}-{name}" for name in ("pages", "posts", "rows")]
    own = replace(cluster, text_topics=names)
    with connect(own) as admin:
        configs = {name: {"cleanup.policy": "compact" if name == pages else "delete"} for name in names}
        wanted = {name: {"num_partitions": 2, "replication_factor": 1, "configs": configs[name]} for name in names}
        admin.client.create_topics(wanted, wait_for_metadata=True)

    def change(op, text=None):
        return b"7", json.dumps({"op": op, "before": None, "after": text and {"text": text}}).encode()

    with Fleet(own, tmp_path) as fleet:
        fleet.start_all()
        produce(own, [(b"7", SECRET.encode()), (b"7", CUP)], pages)
        produce(own, [(b"7", CAT), (b"7", KEY)], posts)
        produce(own, [change("c", "A dog is on a rug."), change("u", "A boat is in a lake.")], rows)
        assert pairs(own).keys() == {"cup|table", "cat|sofa", "key|lock", "boat|lake"}
        produce(own, [change("d"), (b"7", None)], rows)
        assert pairs(own).keys() == {"cup|table", "cat|sofa", "key|lock"}


def test_a_replayed_dead_letter_brings_back_nothing_that_was_withdrawn(nearkb, cluster, fleet):
    extract, *_ = fleet.start_all()
    produce(cluster, [(key, b'{"body": "%b"}' % text) for key, text in [(b"ann", CUP), (b"bob", CAT)]])
    produce(cluster, [(b"ann", None)])
    assert pairs(cluster) == {}
    fleet.stop(extract)
    fleet.cluster = replace(cluster, text_field="body")
    fleet.start("extract")
    nearkb("replay-dead-letters", cluster=cluster)
    assert pairs(cluster) == {"cat|sofa": 1}


def with_frequent_tending():
    agent.PURGE_SECONDS, agent._FIRST_TENDING_SECONDS = 0.3, 0


def test_withdrawn_text_leaves_the_compacted_topics_files_though_nothing_more_is_sent(kafka, cluster, tmp_path):
    quoting = cluster.topics.evidence, cluster.topics.changelog(cluster.topics.scores)

    def holds_secret():
        try:
            return any(
                b"555 0199" in file.read_bytes() for topic in quoting for file in kafka.logs.glob(f"{topic}-*/*.log")
            )
        except FileNotFoundError:
            return True  # the cleaner is at work

    with Fleet(cluster, tmp_path, with_frequent_tending) as fleet, connect(cluster) as admin:
        fleet.start_all()
        admin.client.alter_configs(
            [ConfigResource("topic", name, {"max.compaction.lag.ms": "500"}) for name in quoting]
        )
        api.feed({"ann": SECRET}, cluster, wait=True)
        assert holds_secret()
        api.forget(cluster, ids="ann")
        wait_until(lambda: not holds_secret())


def test_a_rolled_back_record_is_corrected_though_its_replay_changes_nothing(fleet, cluster):
    """A subscriber that does not ask for read_committed has seen it."""
    *_, aggregator = fleet.start_all()
    api.feed({"stays": "The cup is on the table."}, cluster, wait=True)
    aggregator.crash_step.value = b"before_transaction_commit"
    api.feed({"goes": " ".join(distinct("The anvil is in the canoe.", 90))}, cluster)
    aggregator.process.join(60)
    assert read_latest(cluster.brokers, cluster.topics.objects).keys() & {"anvil", "canoe"}

    produce(cluster, [(b"goes", None)])
    with connect(cluster) as admin:
        wait_until(lambda: not any(stage.lag for stage in status(admin)[:2]))
    fleet.replace(aggregator)
    api.feed([], cluster, wait=True)
    objects = read_latest(cluster.brokers, cluster.topics.objects)
    assert {name for name, record in objects.items() if record["sentences"]} == {"cup", "table"}
    assert standing_pairs(cluster.brokers, cluster.topics).keys() == {"cup|table"}
    assert not read_latest(cluster.brokers, cluster.topics.facts)
    assert "anvil" not in str(
        [each["evidence"] for each in read_latest(cluster.brokers, cluster.topics.evidence).values()]
    )
