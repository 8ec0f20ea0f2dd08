"""Each stage's share of `mine`'s time, and the cost of similarity."""

import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

from bench.measure import spread
from nearkb import api
from nearkb.kb.ledger import Ledger
from nearkb.kb.store import Store
from nearkb.models import extract
from nearkb.models.concepts.finder import ConceptFinder
from nearkb.models.concepts.linking import Linker
from nearkb.models.extract import Extractor
from nearkb.models.objects.matcher import ObjectMatcher
from nearkb.models.relation.on_onnx import OnnxClassifier
from nearkb.models.score import Scorer
from nearkb.models.text.annotator import Annotator
from nearkb.models.text.tagger import Tagger
from nearkb.models.text.tokens import Tokenizer
from nearkb.sources.files import FileReader
from nearkb.workers import mine, mine_pool

_STAGES = {
    "tokens": (Tokenizer, "__call__"),
    "tags": (Tagger, "tag"),
    "lemmas": (Annotator, "__call__"),
    "concepts": (ConceptFinder, "__call__"),
    "matching concepts": (Linker, "__call__"),
    "cleaning and sentences": (extract, "sentences_of"),
    "languages": (extract, "are_foreign"),
    "senses": (ObjectMatcher, "_are_physical"),
    "objects": (Extractor, "__call__"),
    "classifier": (OnnxClassifier, "verdicts"),
    "pairs": (Scorer, "__call__"),
    "concept events": (mine_pool, "_run"),
    "ledger": (Ledger, "add"),
    "ledger, reading": (Ledger, "fetch"),
    "ledger, encoding": (Ledger, "rows"),
    "totals and evidence": (mine, "aggregate"),
    "store": (Store, "write"),
    "reading files, and their keys": (mine.Miner, "mine"),
}


def run(bench, scratch):
    texts, own, running = bench.texts, Counter(), [None]

    def timed(stage, function):
        def wrapper(*arguments):
            started = time.process_time()
            running.append(stage)
            try:
                return function(*arguments)
            finally:
                spent = time.process_time() - started
                own[running.pop()] += spent
                own[running[-1]] -= spent

        return wrapper

    with ExitStack() as stack, Store(scratch, writable=True) as store, (scratch / "concepts").open("wb") as concepts:
        for stage, (owner, name) in _STAGES.items():
            stack.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        documents = FileReader(print).documents(texts.some_books(2 / 5))
        mine.Miner(store, api.Mining(device="cpu"), 1, concepts).mine(documents)
    total = -own.pop(None)
    yield ", ".join(f"{stage} {seconds / total:.0%}" for stage, seconds in own.most_common())
    extraction = sum(own[stage] for stage in list(_STAGES)[:9])
    yield f"matching concepts is {own['matching concepts'] / extraction:.0%} of extraction"

    concepts, phrases = api.Concepts(), [" ".join(sentence.split()[1:3]) for sentence in texts.sentences[:2_000]]
    for name, look_up in [("a pair", concepts.similarity), ("neighbours", lambda a, _: concepts.similar(f"{a} cup"))]:
        seconds = []
        for a, b in zip(phrases, reversed(phrases), strict=True):
            started = time.perf_counter()
            look_up(a, b)
            seconds.append(time.perf_counter() - started)
        yield f"similarity, {name}: {spread(seconds, 0.95)}"
