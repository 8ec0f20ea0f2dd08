"""The scorer, from candidate messages' bytes to score messages' bytes, on a GPU if there is one.

For a GPU host without the text, write the messages with `python -m bench.scorer FILE TEXT...` on another
machine, and time them there with `python -m bench.scorer FILE`.
"""

import sys
import time
from pathlib import Path

import msgspec

from nearkb.models.loading import load_extractor, load_scorer
from nearkb.schemas.documents import Document
from nearkb.schemas.messages import Batch, ModelIds, Stamp
from nearkb.schemas.settings import Mining, Service
from nearkb.schemas.sizing import batched_by_size
from nearkb.workers.batches import encode_batch
from nearkb.workers.entries import Arrival
from nearkb.workers.runtime.processes import prepare_for_batches
from nearkb.workers.scoring import score_messages


def candidate_messages(texts):
    extract, messages = load_extractor(Mining()), []
    for batch in batched_by_size(enumerate(map(Document, texts)), lambda entry: len(entry[1].text), 300_000):
        found, entries = extract(dict(batch), False).candidates, []
        for offset, document in batch:
            Arrival(document, "bench", offset, Stamp("text", 0, 0), False).extend(entries, found.get(offset, []), None)
        messages += encode_batch(Batch("bench", ModelIds("", ""), entries, time.time()))
    return messages


def timed(messages):
    scorer, with_pairs = load_scorer(Mining()), 0
    score_messages(scorer, "", messages[:1], 4)
    messages = messages[1:]  # or its sentences would be answered from memory
    started = time.perf_counter()
    for batch in batched_by_size(messages, len, Service.batch_bytes):
        with_pairs += sum(bool(sentence.pairs) for sentence in score_messages(scorer, "", batch, 4)[1])
    rate = with_pairs / (time.perf_counter() - started)
    return f"on {scorer.classifier.device}: {rate:,.0f} sentences with a pair a second"


def run(bench, scratch):
    yield timed(candidate_messages(bench.texts.sentences))


if __name__ == "__main__":
    prepare_for_batches()
    file, *sources = map(Path, sys.argv[1:])
    if sources:
        from bench.texts import passages

        file.write_bytes(msgspec.msgpack.encode(candidate_messages(passages(sources))))
    else:
        print(timed(msgspec.msgpack.decode(file.read_bytes())))
