"""Passes the KB's changes to listeners, as server-sent events."""

import asyncio
from contextlib import suppress

from aiohttp import web

from nearkb.kb.replica import Change
from nearkb.server.responses import Busy

_MAX_LISTENERS = 200
_QUEUED_BATCHES = 200
_KEEP_ALIVE_SECONDS = 15
_LAGGED = b"event: lagged\ndata: {}\n\n"


class Updates:
    def __init__(self) -> None:
        self._listeners: dict[asyncio.Queue[bytes | None], bool] = {}
        """Each one's queue, and whether it wants every pair."""

    def publish(self, changes: list[Change]) -> None:
        for with_pairs in set(self._listeners.values()):
            wanted = (change for change in changes if with_pairs or change.kind != "pair")
            if events := b"".join(b"event: %b\ndata: %b\n\n" % (kind.encode(), record) for kind, record in wanted):
                for queue in (queue for queue, wish in self._listeners.items() if wish == with_pairs):
                    _put(queue, events)

    def close(self) -> None:
        for queue in self._listeners:
            _put(queue, None)

    async def stream(self, request: web.Request, with_pairs: bool) -> web.StreamResponse:
        if len(self._listeners) >= _MAX_LISTENERS:
            raise Busy(f"The server has {_MAX_LISTENERS} listeners already. Subscribe to the Kafka topics instead.")
        queue: asyncio.Queue[bytes | None] = asyncio.Queue(_QUEUED_BATCHES)
        self._listeners[queue] = with_pairs
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                events: bytes | None = b": connected\n\n"
                while events:
                    await response.write(events)
                    events = b": still here\n\n"
                    with suppress(TimeoutError):
                        events = await asyncio.wait_for(queue.get(), _KEEP_ALIVE_SECONDS)
        finally:
            del self._listeners[queue]
        return response


def _put(queue: "asyncio.Queue[bytes | None]", events: bytes | None) -> None:
    """A listener that cannot keep up loses its backlog, and is told so."""
    if queue.full():
        while not queue.empty():
            queue.get_nowait()
        queue.put_nowait(_LAGGED)
    queue.put_nowait(events)
