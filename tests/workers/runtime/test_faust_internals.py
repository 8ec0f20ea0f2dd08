"""What nearkb assumes of Faust's and aiokafka's private parts, and the table's guarantees on real Kafka."""

import asyncio
import inspect
from functools import partial
from importlib.metadata import version

import faust
import pytest
from aiokafka import TopicPartition
from aiokafka.errors import ProducerFenced
from faust.transport.drivers import aiokafka as driver

from nearkb.cluster.admin import connect
from nearkb.cluster.aiokafka_clients import Consumer
from nearkb.cluster.outbox import Outbox, send, start_producer
from nearkb.cluster.partitioning import partition_of
from nearkb.cluster.transactions import wait_until_ended
from nearkb.schemas.settings import Service
from nearkb.workers.runtime.faust_internals import WorkerApp
from nearkb.workers.runtime.ownership import OwnedPartition


def test_the_versions_are_those_that_the_overrides_were_written_for():
    """After an upgrade, reread faust_internals.py and aiokafka_clients.py against it, and run bench/faults.py."""
    assert (version("faust-streaming"), version("aiokafka")) == ("0.15.3", "0.14.0")


@pytest.mark.parametrize(
    ("owner", "method", "parameters"),
    [
        (faust.App, "_new_consumer", []),
        (driver.Consumer, "_new_consumer_thread", []),
        (driver.Consumer, "verify_event_path", ["now", "tp"]),
        (driver.AIOKafkaConsumerThread, "_create_worker_consumer", ["transport"]),
    ],
)
def test_each_overridden_method_still_exists(owner, method, parameters):
    assert list(inspect.signature(getattr(owner, method)).parameters)[1:] == parameters


def test_keys_are_partitioned_as_java_clients_do():
    hashes = {"21": -973932308, "foobar": -790332482, "abc": 479470107}
    assert {key: partition_of(key, 1000) for key in hashes} == {k: (h & 0x7FFFFFFF) % 1000 for k, h in hashes.items()}


def test_a_new_owner_restores_no_aborted_write_and_fences_the_old_one(cluster, tmp_path):
    with connect(cluster) as admin:
        admin.ensure_topics()
    changelog = TopicPartition(cluster.topics.changelog(cluster.topics.scores), 0)
    producers = []

    def ends():
        with connect(cluster) as admin:
            return admin.offsets([changelog])

    async def take(folder, wait):
        app = WorkerApp("test", cluster, Service(), tmp_path / folder)
        producers.append(await start_producer(cluster, cluster.prefix))
        owned = OwnedPartition(app.table(changelog.topic, "id").partition(0), changelog, producers[-1], wait)
        await wait(ends())
        await owned.restore(cluster)
        return owned

    async def scenario():
        await (watcher := Consumer(cluster)).start()
        wait = partial(wait_until_ended, watcher, is_wanted=lambda: True)
        old = await take("old", wait)
        await old.commit({b"row": b"committed"}, Outbox())
        unfinished = Outbox()
        unfinished[changelog].append((b"row", b"aborted", ()))
        await producers[0].begin_transaction()
        await send(producers[0], unfinished)

        new = await take("new", wait)
        assert new.store.get([b"row"]) == [b"committed"]
        await new.commit({b"row": b"newer"}, Outbox())
        with pytest.raises(ProducerFenced):
            await producers[0].commit_transaction()
        # Whichever call comes next must give an error that the agent tries again after.
        next_batch = partial(producers[0].send_batch, producers[0].batch_for(""), changelog.topic, partition=0)
        for call in next_batch, producers[0].commit_transaction, producers[0].begin_transaction:
            with pytest.raises(ProducerFenced):
                await call()
        assert old.store.get([b"row"]) == [b"committed"]
        assert (await take("third", wait)).store.get([b"row"]) == [b"newer"]
        await asyncio.gather(*(client.stop() for client in (watcher, *producers)))

    asyncio.run(scenario())
