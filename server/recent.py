"""Keeps slow answers, so that a ranking of a million pairs does not hold up every request for it."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

Answer = TypeVar("Answer")
_SLOW_SECONDS = 0.01
# About this share of the time goes to renewing any one answer.
_RENEWAL_SHARE = 0.05
_LONGEST_DELAY_SECONDS = 10
_OLDEST_SECONDS = 60
_KEPT = 500


@dataclass
class _Kept:
    answer: Any
    version: int
    made_at: float
    cost: float


class RecentAnswers:
    """A quick answer is always fresh. A slow one is given again while a newer one is worked out."""

    def __init__(self, version: Callable[[], int]) -> None:
        self._version = version
        self.renewals = 0
        self._kept: dict[Hashable, _Kept] = {}
        self._running: dict[Hashable, asyncio.Task[Any]] = {}

    async def get(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        answer: Answer
        if kept := self._kept.get(question):
            age = 0 if kept.version == self._version() else time.monotonic() - kept.made_at
            if age < _OLDEST_SECONDS:
                if age:
                    self._start(question, work, delay=kept.cost / _RENEWAL_SHARE - age)
                answer = kept.answer
                return answer
        answer = await asyncio.shield(self._start(question, work))
        return answer

    def _start(self, question: Hashable, work: Callable[[], Any], delay: float = 0) -> "asyncio.Task[Any]":
        if question not in self._running:
            task = self._running[question] = asyncio.create_task(self._renew(question, work, delay))
            # Nobody waits for a renewal, so its error would be logged as lost.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return self._running[question]

    async def _renew(self, question: Hashable, work: Callable[[], Any], delay: float) -> Any:
        def timed() -> _Kept:
            version, made_at, started = self._version(), time.monotonic(), time.thread_time()
            return _Kept(work(), version, made_at, time.thread_time() - started)

        try:
            await asyncio.sleep(min(delay, _LONGEST_DELAY_SECONDS))
            kept = await asyncio.to_thread(timed)
        finally:
            del self._running[question]
            self.renewals += self._kept.pop(question, None) is not None
        if kept.cost > _SLOW_SECONDS:
            self._kept[question] = kept
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        return kept.answer
