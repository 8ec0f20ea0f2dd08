"""Extracts and scores `mine`'s batches, in this process or in several."""

import multiprocessing
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache

import msgspec

from nearkb.models.loading import load_extractor, load_scorer
from nearkb.schemas.documents import Document
from nearkb.schemas.messages import Candidate, Piece, ScoredSentence, Stamp, Withdrawal
from nearkb.schemas.settings import Mining
from nearkb.workers.entries import Arrival, Entries, score_entries
from nearkb.workers.runtime.processes import prepare_for_batches, serve_parent

# Loaded where they are first used: the main process of a pool needs neither.
_extractor, _scorer = cache(load_extractor), cache(load_scorer)

# Less text than this is mined before more processes could have loaded their models.
_TASKS_WORTH_A_POOL = 3


class Task(msgspec.Struct):
    origin: str
    time: int
    documents: dict[int, Document]
    known: set[int]
    """Those that the KB has counted. They are not read again, but their arrival is noted."""
    with_concepts: bool


class Result(msgspec.Struct):
    scored: list[Piece[ScoredSentence] | Withdrawal]
    unscored: list[Piece[Candidate] | Withdrawal]
    sentences: int
    tokens: int
    skipped: dict[str, int]
    concept_lines: bytes = b""


class Pool:
    """Gives results in the tasks' order, with few tasks in flight."""

    def __init__(self, mining: Mining, jobs: int) -> None:
        self._mining, self._jobs = mining, jobs
        self._waiting: deque[Task] = deque()
        self._running: deque[Future[tuple[bytes, bytes]]] = deque()
        self._processes: ProcessPoolExecutor | None = None

    def submit(self, task: Task) -> Iterator[Result]:
        """Gives those results that must be taken before another task can be."""
        self._waiting.append(task)
        if self._jobs == 1:
            yield from self.drain()
        elif self._processes or len(self._waiting) == _TASKS_WORTH_A_POOL:
            context = multiprocessing.get_context("spawn")
            self._processes = self._processes or ProcessPoolExecutor(self._jobs, context, serve_parent)
            while self._waiting:
                encoded = msgspec.msgpack.encode(self._waiting.popleft())
                self._running.append(self._processes.submit(_run_in_child, self._mining, encoded))
            while len(self._running) > 2 * self._jobs:
                yield self._oldest()

    def drain(self) -> Iterator[Result]:
        while self._running:
            yield self._oldest()
        while self._waiting:
            yield self._scored(_run(self._mining, self._waiting.popleft()))

    def close(self) -> None:
        if self._processes:
            self._processes.shutdown(cancel_futures=True)

    def _oldest(self) -> Result:
        encoded, concept_lines = self._running.popleft().result()
        result = msgspec.msgpack.decode(encoded, type=Result)
        result.concept_lines = concept_lines
        return self._scored(result)

    def _scored(self, result: Result) -> Result:
        if result.unscored:
            result.scored = _score(self._mining, result.unscored)
        return result


def _run_in_child(mining: Mining, task: bytes) -> tuple[bytes, bytes]:
    """MessagePack is several times faster than pickle on many small records."""
    prepare_for_batches()
    result = _run(mining, msgspec.msgpack.decode(task, type=Task))
    concept_lines, result.concept_lines = result.concept_lines, b""
    return msgspec.msgpack.encode(result), concept_lines


def _run(mining: Mining, task: Task) -> Result:
    from nearkb.models.extract import Extraction

    fresh = {number: document for number, document in task.documents.items() if number not in task.known}
    extraction = _extractor(mining)(fresh, task.with_concepts) if fresh else Extraction()
    entries: Entries = []
    events: list[bytes] = []
    stamp = Stamp("", 0, task.time)
    for number, document in task.documents.items():
        if document.file and document.file.started_at > stamp.time:
            stamp = Stamp("", 0, document.file.started_at)
        arrival = Arrival(document, task.origin, number, stamp, mining.replace)
        events += arrival.extend(entries, extraction.candidates.get(number, []), extraction.concepts.get(number))
    # A GPU is left to the main process: a context for every job could fill its memory.
    scored, unscored = (_score(mining, entries), []) if mining.device == "cpu" and fresh else ([], entries)
    lines = b"\n".join([*events, b""]) if task.with_concepts else b""
    return Result(scored, unscored, extraction.sentences, extraction.tokens, extraction.skipped, lines)


def _score(mining: Mining, entries: Entries) -> list[Piece[ScoredSentence] | Withdrawal]:
    return score_entries(lambda candidates: _scorer(mining)(candidates) if candidates else [], entries)
