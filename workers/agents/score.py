"""Candidates in; scored sentences out, split by the aggregate partition of each pair and object."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import torch
from aiokafka import TopicPartition
from msgspec.structs import replace

from nearkb.models.loading import classifier_id, load_scorer
from nearkb.schemas.messages import CONFIDENCE_SCALE, Batch, ScoredSentence
from nearkb.schemas.settings import Mining
from nearkb.workers import metrics
from nearkb.workers.admin import Admin
from nearkb.workers.agents.base import Records, StageAgent
from nearkb.workers.agents.batches import batch_records, decode_candidates
from nearkb.workers.faust_internals import WorkerApp
from nearkb.workers.outbox import Outbox, send
from nearkb.workers.partitioning import partition_of


class ScoreAgent(StageAgent):
    stage = "score"

    def __init__(self, app: WorkerApp, admin: Admin, mining: Mining) -> None:
        self._score = load_scorer(mining)
        super().__init__(app, admin, mining)
        self._classifier_id = classifier_id(mining)
        metrics.MODEL.info({"classifier": self._classifier_id})
        metrics.DEVICE.info({"device": self._score.classifier.device.type})
        metrics.GPU_MEMORY.set_function(torch.cuda.memory_reserved)

    async def take(self, partitions: list[TopicPartition]) -> None:
        self._producer = await self.new_producer()

    async def handle(self, records: Records) -> None:
        messages = [record.value for fetched in records.values() for record in fetched]
        await send(self._producer, await asyncio.to_thread(self._step, messages))

    def _step(self, messages: list[bytes]) -> Outbox:
        batches = list(map(decode_candidates, messages))
        with metrics.INFERENCE_SECONDS.time():
            sentences = self._score([candidate for batch in batches for candidate in batch.sentences])
        outbox = Outbox()
        remaining = iter(sentences)
        for batch in batches:
            models = replace(batch.models, classifier=self._classifier_id)
            for partition, share in route(islice(remaining, len(batch.sentences)), self.width).items():
                outbox[self.topics.scores, partition] += batch_records(
                    Batch(batch.origin, models, share, batch.received_at)
                )

        metrics.SENTENCES.labels(self.stage).inc(len(sentences))
        for sentence in sentences:
            for pair in sentence.pairs:
                metrics.CONFIDENCE.observe(pair.confidence / CONFIDENCE_SCALE)
        return outbox


def route(sentences: Iterable[ScoredSentence], partitions: int) -> dict[int, list[ScoredSentence]]:
    """Each partition's share of each sentence, in the sentences' order."""
    shares: defaultdict[int, list[ScoredSentence]] = defaultdict(list)

    def share(sentence: ScoredSentence, key: str) -> ScoredSentence:
        own = shares[partition_of(key, partitions)]
        if not own or own[-1].position != sentence.position:
            own.append(ScoredSentence(sentence.position, [], [], "", ""))
        return own[-1]

    for sentence in sentences:
        for name in sentence.objects:
            share(sentence, name).objects.append(name)
        for pair in sentence.pairs:
            part = share(sentence, pair.key)
            part.pairs.append(pair)
            part.document, part.text = sentence.document, sentence.text
    return shares
