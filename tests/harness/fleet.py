"""Real worker processes that can be killed, frozen or made to crash at a chosen step."""

import multiprocessing
import os
import shutil
import signal
import sys
import time
from dataclasses import replace
from functools import wraps
from itertools import count
from urllib.request import urlopen

from prometheus_client.parser import text_string_to_metric_families

from nearkb.cluster.broker import free_port
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Mining, Service
from nearkb.schemas.topics import STAGES
from nearkb.workers.runtime.logs import configure_logs
from nearkb.workers.runtime.processes import serve_parent
from nearkb.workers.runtime.worker import Worker
from tests.harness.kafka import wait_until

STEPS = {
    "extract": ("before_send", "during_send", "before_transaction_commit", "before_store", "before_acknowledge"),
    "score": ("before_send", "during_send", "before_acknowledge"),
    "aggregate": ("before_send", "during_send", "before_transaction_commit", "before_store", "before_acknowledge"),
}

# Forking from a server that has done the imports makes a start quick.
os.environ.setdefault("OMP_NUM_THREADS", "1")
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([f"nearkb.workers.{stage}" for stage in STAGES])


class Member:
    def __init__(self, worker, defect):
        self.worker = worker
        self.stage = worker.stage
        self.log = worker.data.with_suffix(".log")
        self.log.touch()
        self.busy = _context.RawValue("b", 0)
        self.crash_step = _context.RawArray("c", 40)
        self.process = _context.Process(target=_run, args=(worker, self.log, self.busy, self.crash_step, defect))
        self.process.start()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def freeze_if_busy(self):
        """Leave the process stopped only if it is in the middle of a batch."""
        if not self.busy.value:
            return False
        self.signal(signal.SIGSTOP)
        time.sleep(0.005)
        if not self.busy.value:
            self.signal(signal.SIGCONT)
            return False
        return True

    def kill(self):
        self.process.kill()
        self.process.join()

    def exit_message(self):
        self.process.join(120)
        assert self.process.exitcode == 1, self.log.read_text()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
        return self.log.read_text()

    def get(self, path):
        return urlopen(f"http://127.0.0.1:{self.worker.service.metrics_port}{path}", timeout=10).read().decode()

    def is_ready(self):
        assert self.process.is_alive(), self.log.read_text()
        try:
            return bool(self.get("/readyz"))
        except OSError:
            return False

    def metric(self, name, **labels):
        samples = (s for family in text_string_to_metric_families(self.get("/metrics")) for s in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


class Fleet:
    def __init__(self, cluster, folder, defect=None, mining=None):
        self.cluster, self.mining = cluster, mining or Mining()
        self.members = []
        self._folder = folder
        self._defect = defect
        self._numbers = count()
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for member in self.members:
            member.kill()

    def start(self, stage, data=None, mining=None, **service):
        service = replace(Service(session_timeout=3, metrics_port=free_port()), **service)
        data = data or self._folder / f"{stage}{next(self._numbers)}"
        self.members.append(Member(Worker(stage, data, self.cluster, mining or self.mining, service), self._defect))
        return self.members[-1]

    def start_all(self, **settings):
        started = [self.start(stage, **settings) for stage in STAGES]
        wait_until(lambda: all(member.is_ready() for member in started))
        return started

    def replace(self, member, wipe=False, **settings):
        member.kill()
        self.members.remove(member)
        if wipe:
            shutil.rmtree(member.worker.data, ignore_errors=True)
        return self.start(member.stage, member.worker.data, **settings)

    def stop(self, *members):
        for member in members:
            member.process.terminate()
        for member in members:
            member.process.join(40)
            assert member.process.exitcode == 0, member.log.read_text()
            self.members.remove(member)

    def of(self, stage):
        return [member for member in self.members if member.stage == stage]


def _run(worker, log, busy, crash_step, defect):
    serve_parent()
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    configure_logs(worker.stage)
    _instrument(worker.stage, busy, crash_step)
    if defect:
        defect()
    try:
        worker.run()
    except NearKBError as error:
        sys.exit(str(error))


def _instrument(stage, busy, crash_step):
    from aiokafka import AIOKafkaProducer

    from nearkb.cluster import outbox
    from nearkb.workers import aggregate, extract, score
    from nearkb.workers.runtime.faust_internals import TablePartition

    def reach(step):
        if busy.value and crash_step.value == step.encode():
            os.kill(os.getpid(), signal.SIGKILL)

    def around(owner, name, before=None, after=None):
        original = getattr(owner, name)

        @wraps(original)
        async def patched(*arguments):
            before and before()
            result = await original(*arguments)
            after and after()
            return result

        setattr(owner, name, patched)

    def finish():
        reach("before_acknowledge")
        busy.value = 0

    agent = {"extract": extract.ExtractAgent, "score": score.ScoreAgent, "aggregate": aggregate.AggregateAgent}[stage]
    around(agent, "handle", lambda: setattr(busy, "value", 1), finish)
    around(agent, "release", lambda: setattr(busy, "value", 0))
    around(outbox, "_send", lambda: reach("before_send"), lambda: reach("during_send"))
    around(AIOKafkaProducer, "commit_transaction", lambda: reach("before_transaction_commit"))
    apply = TablePartition.apply
    TablePartition.apply = lambda *arguments: (reach("before_store"), apply(*arguments))


def without_duplicate_detection():
    from nearkb.workers import aggregate

    aggregate.unapplied = lambda stored, batches: ([entry for batch in batches for entry in batch.entries], {})


def with_withdrawals_applied_twice():
    from nearkb.schemas.messages import Withdrawal
    from nearkb.workers import aggregate

    def unapplied(stored, batches, original=aggregate.unapplied):
        fresh, rows = original(stored, batches)
        entries, fresh = [entry for batch in batches for entry in batch.entries], set(map(id, fresh))
        return [entry for entry in entries if id(entry) in fresh or isinstance(entry, Withdrawal)], rows

    aggregate.unapplied = unapplied


def with_early_acknowledgement():
    import asyncio

    from nearkb.workers.runtime.agent import StageAgent

    async def run(agent, deliveries):
        async for delivery in deliveries:
            delivery.acknowledge()
            await asyncio.sleep(0.2)
            await agent._handle_until_done(delivery)

    StageAgent.run = run


def with_little_patience():
    from nearkb.cluster import connection, transactions
    from nearkb.workers import extract
    from nearkb.workers.runtime import health

    health._CHECK_SECONDS = health._PATIENCE_SECONDS = extract._VERIFY_SECONDS = 0.5
    connection._CONNECT_MS = 0
    transactions.STUCK_SECONDS = 8
