"""Runs one stage's Faust agent in this process, until a signal or an error."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from threading import Timer
from typing import Any

from aiokafka.errors import KafkaError

from nearkb.cluster.admin import connect, kafka_failure
from nearkb.schemas.settings import Cluster, Mining, Service
from nearkb.schemas.topics import STAGES, Stage
from nearkb.workers import metrics
from nearkb.workers.runtime.agent import StageAgent, first_cause
from nearkb.workers.runtime.faust_internals import WorkerApp
from nearkb.workers.runtime.folders import own_folder
from nearkb.workers.runtime.health import Health
from nearkb.workers.runtime.ports import listen, url_of
from nearkb.workers.runtime.probes import serve_probes
from nearkb.workers.runtime.processes import prepare_for_batches

logger = logging.getLogger(__name__)

_FIRST_METRICS_PORT = 9_410
_PORTS_PER_STAGE = 100
_FINISH_SECONDS = 20
_LEAVE_SECONDS = 5
_EXIT_SECONDS = 8


@dataclass(frozen=True)
class Worker:
    stage: Stage
    data: Path
    cluster: Cluster
    mining: Mining
    service: Service

    @property
    def role(self) -> str:
        return self.stage

    def run(self) -> None:
        prepare_for_batches()
        with own_folder(self.data, self.stage) as folder:
            asyncio.run(self._run(folder))

    async def _run(self, folder: Path) -> None:
        metrics.WORKER.info({"stage": self.stage})
        metrics.BUILD.info({"version": version("nearkb")})
        # Imported by name, so that the aggregator loads no model and the scorer no tagger.
        agent_type = getattr(import_module(f"nearkb.workers.{self.stage}"), f"{self.stage.title()}Agent")
        with connect(self.cluster) as admin:
            app = WorkerApp(admin.topics.group(self.stage), self.cluster, self.service, folder)
            agent: StageAgent = agent_type(app, admin, self.mining)
            metrics.LAST_PROGRESS.set_to_current_time()
            with Health(self.cluster, self.stage) as health:
                self._serve_probes(health.is_live, lambda: agent.is_ready and not health.cause)
                try:
                    await _run_agent(app, agent)
                except KafkaError as error:
                    raise kafka_failure(self.cluster, error) from error

    def _serve_probes(self, is_live: Callable[[], bool], is_ready: Callable[[], bool]) -> None:
        first = self.service.metrics_port or _FIRST_METRICS_PORT + _PORTS_PER_STAGE * STAGES.index(self.stage)
        ports = range(first, first + (1 if self.service.metrics_port else _PORTS_PER_STAGE))
        serve_probes(listener := listen(self.service.metrics_host, ports, "--metrics-port"), is_live, is_ready)
        logger.info("Metrics at %s/metrics", url_of(listener))


async def _run_agent(app: WorkerApp, agent: StageAgent) -> None:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_report_unless_kafkas)
    failed: asyncio.Future[None] = loop.create_future()

    async def stage_agent(stream: Any) -> None:
        try:
            await agent.run(stream)
        except Exception as error:
            # Faust would restart the agent at the next message. The process stops instead, with nothing acknowledged.
            failed.set_exception(error)
            await asyncio.Event().wait()

    app.agent(app.topic(*agent.topics.inputs(agent.stage), acks=False), name=agent.stage)(stage_agent)
    stopping = asyncio.Event()
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(stop_signal, stopping.set)
    await app.start()
    delivering = asyncio.create_task(app.deliver(stopping))
    stopped = asyncio.create_task(stopping.wait())
    stopped.add_done_callback(lambda _: loop.call_later(_FINISH_SECONDS if agent.is_ready else 0, delivering.cancel))
    try:
        done, _ = await asyncio.wait([delivering, failed], return_when=asyncio.FIRST_COMPLETED)
        error = None if delivering.cancelled() else done.pop().exception()
        if error:
            raise first_cause(error)
    finally:
        # Faust can outlast its cancellation, and so can its consumer's thread. The changelog has all that matters.
        (last_resort := Timer(_EXIT_SECONDS, _exit_now, [sys.exception()])).daemon = True
        last_resort.start()
        delivering.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(app.stop(), agent.release()), _LEAVE_SECONDS)
    logger.info("Stopped")


def _exit_now(error: BaseException | None) -> None:
    if error:
        logger.error("%s", str(error) or repr(error))
    os._exit(1 if error else 0)


def _report_unless_kafkas(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A failed producer fails each of its futures, and the agent has reported the first."""
    if not isinstance(context.get("exception"), KafkaError):
        loop.default_exception_handler(context)
