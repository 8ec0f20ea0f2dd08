"""Batches of sentences as messages of the two internal topics."""

import msgspec
from msgspec.structs import replace

from nearkb.schemas.messages import Batch, Candidate, ScoredSentence, SentenceT
from nearkb.schemas.sizing import encode_in_parts

decode_candidates = msgspec.msgpack.Decoder(Batch[Candidate]).decode
decode_scores = msgspec.msgpack.Decoder(Batch[ScoredSentence]).decode


def encode_batch(batch: Batch[SentenceT]) -> list[bytes]:
    if not batch.sentences:
        return []
    return list(
        encode_in_parts(batch.sentences, lambda part, _: msgspec.msgpack.encode(replace(batch, sentences=part)))
    )
