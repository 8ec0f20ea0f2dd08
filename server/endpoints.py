"""The JSON endpoints. Each one's annotations and docstring are also its OpenAPI description."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from nearkb.api import KB, Analyser, Concepts
from nearkb.kb.names import Names
from nearkb.kb.rows import read_size
from nearkb.kb.store import Store
from nearkb.schemas import answers
from nearkb.schemas.answers import Item, Page
from nearkb.schemas.settings import Mining
from nearkb.schemas.topics import Stage
from nearkb.server import requests
from nearkb.server.recent import RecentAnswers
from nearkb.server.responses import Busy

_MAX_WAITING_TEXTS = 16


class Endpoints:
    NAMES = (
        *("status", "objects", "search", "completions", "near", "where", "contents", "parts", "place", "links"),
        *("matrix", "pair", "facts", "similar", "analyse"),
    )

    def __init__(self, store: Store, mining: Mining, source: Callable[[], tuple[str, list[Stage]]]) -> None:
        self._mining, self._source, self._names = mining, source, Names(mining)
        self._earlier_versions = 0
        self._use(store)
        self._analysing = ThreadPoolExecutor(1)
        self._waiting_texts = 0

    async def status(self, asked: requests.Request) -> answers.Status:
        """The KB's size, and where it comes from."""
        size = read_size(self._store)
        version = self._earlier_versions + self._store.writes + self._recent.renewals
        source, without_workers = self._source()
        return answers.Status(size.pairs, size.facts, source, version, self._clears, without_workers)

    async def objects(self, asked: requests.Objects) -> Page[answers.ObjectCount]:
        """Objects whose names begin with `prefix`, the most often mentioned first."""
        return _page(await self._recent.get(asked, lambda: self._kb.objects(asked.prefix, asked.depth)), asked)

    async def search(self, asked: requests.Line) -> answers.Search:
        """The objects that a line names, and the reason for each name that cannot be read."""
        return await asyncio.to_thread(self._kb.search, asked.line)

    async def completions(self, asked: requests.Objects) -> Page[str]:
        """Names and synonyms that begin with `prefix`, in the KB or not."""
        return _page(
            await self._recent.get(("completions", asked), lambda: self._kb.completions(asked.prefix, asked.depth)),
            asked,
        )

    async def near(self, asked: requests.Near) -> answers.ScenePage:
        """What is found near an object. Repeat `object` to complete a scene, and `among` to rank just those names."""
        among = asked.among or None
        scene = await self._recent.get(asked, lambda: self._kb.near(*asked.object, limit=asked.depth, among=among))
        page = _page(scene.neighbours, asked)
        return answers.ScenePage(page.items, page.next_offset, scene.given, scene.unread)

    async def where(self, asked: requests.Where) -> answers.PlacementPage:
        """The places that an object is in, and what it is on or in."""
        found = await self._recent.get(asked, lambda: self._kb.where(asked.object, asked.depth, asked.among or None))
        return _placement_page(found, asked)

    async def contents(self, asked: requests.Contents) -> answers.PlacementPage:
        """What is on or in a place, a piece of furniture or a container."""
        return _placement_page(
            await self._recent.get(asked, lambda: self._kb.contents(asked.object, asked.depth)), asked
        )

    async def parts(self, asked: requests.Contents) -> Page[answers.RankedPair]:
        """The pairs in which the other object is a part of this one."""
        return _page(await self._recent.get(("parts", asked), lambda: self._kb.parts(asked.object, asked.depth)), asked)

    async def place(self, asked: requests.Together) -> Page[answers.LikelyPlace]:
        """The places that a scene is likeliest to be in."""
        return _page(await self._recent.get(asked, lambda: self._kb.place(*asked.object, limit=asked.depth)), asked)

    async def links(self, asked: requests.Links) -> Page[answers.RankedPair]:
        """The pairs among some objects that sentences support."""
        return _page(await self._recent.get(asked, lambda: self._kb.links(asked.object)), asked)

    async def matrix(self, asked: requests.Lists) -> answers.Scores:
        """`near`'s score for every row and column or, with `where`, that of the row's being on or in the column."""
        scores, unread = await asyncio.to_thread(self._kb.matrix, asked.rows, asked.columns, asked.where)
        return answers.Scores(scores.tolist(), unread)

    async def pair(self, asked: requests.Pair) -> answers.Explanation:
        """A pair's figures and evidence."""
        return self._kb.why(asked.a, asked.b)

    async def facts(self, asked: requests.Paged) -> Page[answers.RankedPair]:
        """The best facts, by score."""
        deepest = requests.MAX_OFFSET + requests.MAX_LIMIT
        return _page(await self._recent.get("facts", lambda: self._kb.facts(deepest)), asked)

    async def similar(self, asked: requests.Similar) -> Page[answers.SimilarConcept]:
        """The known concepts that are most like a word or phrase."""
        return _page(await asyncio.to_thread(lambda: self._concepts.similar(asked.concept, asked.depth)), asked)

    async def analyse(self, asked: requests.Text) -> answers.Analysis:
        """A text's concepts, objects and scored pairs. Nothing is stored. The first call loads the models."""
        if self._waiting_texts >= _MAX_WAITING_TEXTS:
            raise Busy(f"{_MAX_WAITING_TEXTS} texts are waiting already. Try again in a moment.")
        self._waiting_texts += 1
        try:
            return await asyncio.wrap_future(self._analysing.submit(lambda: self._analyser.analyse(asked.text)))
        finally:
            self._waiting_texts -= 1

    def refresh(self) -> None:
        """A folder is served as it was when it was opened, but text that was withdrawn from it must go at once.

        So must the kept answers of a KB that was reset.
        """
        if self._store.last_withdrawal() != self._store.opened_after:
            self._earlier_versions += self._recent.renewals + 1
            self._use(Store(self._store.folder))
        elif self._store.clears != self._clears:
            self._earlier_versions += self._recent.renewals
            self._use(self._store)

    def _use(self, store: Store) -> None:
        self._store, self._kb = store, KB(store, self._names, store if self._mining.evidence else None)
        self._recent, self._clears = RecentAnswers(lambda: store.writes), store.clears

    @cached_property
    def _concepts(self) -> Concepts:
        return Concepts(self._mining)

    @cached_property
    def _analyser(self) -> Analyser:
        return Analyser(self._mining)


def _placement_page(found: answers.Placements, asked: requests.Paged) -> answers.PlacementPage:
    page = _page(found.placements, asked)
    return answers.PlacementPage(page.items, page.next_offset, found.given, found.unread)


def _page(ranking: list[Item], asked: requests.Paged) -> Page[Item]:
    end = asked.offset + asked.limit
    return Page(ranking[asked.offset : end], end if end < len(ranking) and end <= requests.MAX_OFFSET else None)
