"""Runs the server in this process, until a signal or an error."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from aiohttp import web

from nearkb.kb.store import Store
from nearkb.models.common import shipped
from nearkb.models.loading import load_vocabulary
from nearkb.schemas.settings import Cluster, Http, Mining
from nearkb.schemas.topics import Stage
from nearkb.server.app import make_app
from nearkb.server.endpoints import Endpoints
from nearkb.server.updates import Updates
from nearkb.workers.runtime.folders import own_folder
from nearkb.workers.runtime.ports import listen, url_of
from nearkb.workers.runtime.processes import prepare_for_batches

logger = logging.getLogger(__name__)

_USUAL_PORTS = range(8400, 8500)
_STOP_SECONDS = 3


@dataclass(frozen=True)
class Server:
    source: Path | Cluster
    data: Path | None
    mining: Mining
    http: Http

    @property
    def role(self) -> str:
        return "serve"

    def run(self) -> None:
        prepare_for_batches()
        # A request takes the interpreter several times, and must not wait 5 ms for it each time.
        sys.setswitchinterval(0.0005)
        load_vocabulary(self.mining)  # a bad --objects or --model stops the start, not a later request
        asyncio.run(self._run())
        logger.info("Stopped")

    async def _run(self) -> None:
        loop, updates = asyncio.get_running_loop(), Updates()
        ended: asyncio.Future[None] = loop.create_future()
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(stop_signal, lambda: None if ended.done() else ended.set_result(None))
        with ExitStack() as stack:
            if isinstance(self.source, Path):
                source = "starter" if self.source == shipped.STARTER else "folder"
                endpoints = Endpoints(Store(self.source), self.mining, lambda: (source, []))
            else:
                store = Store(stack.enter_context(own_folder(self._data_folder(self.source), self.role)), writable=True)
                endpoints = Endpoints(
                    store, self.mining, _follow(self.source, store, self.mining.evidence, updates, ended, stack)
                )
            hosts = frozenset({"localhost", self.http.http_host.lower(), *map(str.lower, self.http.allowed_hosts)})
            runner = web.AppRunner(
                make_app(endpoints, updates, hosts), handler_cancellation=True, shutdown_timeout=_STOP_SECONDS
            )
            await runner.setup()
            try:
                logger.info("Explorer and API at %s", await self._listen(runner))
                await ended
            finally:
                await runner.cleanup()

    def _data_folder(self, cluster: Cluster) -> Path:
        from nearkb.cluster.local_copy import cache_folder

        return self.data or cache_folder(cluster, self.role)

    async def _listen(self, runner: web.AppRunner) -> str:
        ports = range(port, port + 1) if (port := self.http.http_port) else _USUAL_PORTS
        await web.SockSite(runner, listener := listen(self.http.http_host, ports, "--http-port")).start()
        return url_of(listener)


def _follow(
    cluster: Cluster,
    store: Store,
    with_evidence: bool,
    updates: Updates,
    ended: "asyncio.Future[None]",
    stack: ExitStack,
) -> Callable[[], tuple[str, list[Stage]]]:
    """In a thread that cannot hold up the exit, since the admin client blocks for long on a lost broker."""
    from nearkb.cluster.follower import Follower
    from nearkb.cluster.pulse import Pulse

    loop = asyncio.get_running_loop()
    follower = Follower(
        cluster, store, with_evidence, lambda changes: loop.call_soon_threadsafe(updates.publish, changes)
    )

    def run() -> None:
        try:
            follower.run()
        except Exception as error:
            if not follower.stopping.is_set():
                loop.call_soon_threadsafe(ended.set_exception, error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    stack.callback(thread.join, _STOP_SECONDS)
    stack.callback(follower.stopping.set)
    pulse = Pulse(cluster)
    Thread(target=pulse.run, args=[follower.stopping], daemon=True).start()
    return lambda: ("waiting", []) if pulse.is_silent else (follower.state, pulse.unstaffed)
