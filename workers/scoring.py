"""From candidate messages to score messages, split by the aggregate partition of each pair and object.

It imports no Faust, so that it can be timed on a bare GPU host.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from nearkb.cluster.partitioning import partition_of
from nearkb.models.score import Scorer
from nearkb.schemas.messages import Batch, Piece, ScoredSentence, Withdrawal
from nearkb.workers.batches import decode_candidates, encode_batch
from nearkb.workers.entries import score_entries, with_sentences


def score_messages(
    score: Scorer, classifier_id: str, messages: Iterable[bytes], partitions: int
) -> tuple[dict[int, list[bytes]], list[ScoredSentence]]:
    """Each partition's messages, and the sentences in them."""
    batches = list(map(decode_candidates, messages))
    entries = score_entries(score, [entry for batch in batches for entry in batch.entries])
    encoded: defaultdict[int, list[bytes]] = defaultdict(list)
    remaining = iter(entries)
    for batch in batches:
        models = replace(batch.models, classifier=classifier_id)
        for partition, share in route(islice(remaining, len(batch.entries)), partitions).items():
            encoded[partition] += encode_batch(Batch(batch.origin, models, share, batch.received_at))
    return encoded, [each for entry in entries if isinstance(entry, Piece) for each in entry.sentences]


def route(
    entries: Iterable[Piece[ScoredSentence] | Withdrawal], partitions: int
) -> dict[int, list[Piece[ScoredSentence] | Withdrawal]]:
    """Each partition's share of each piece, in order. All get a withdrawal, as only they know what it takes."""
    shares: defaultdict[int, list[Piece[ScoredSentence] | Withdrawal]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, Withdrawal):
            for partition in range(partitions):
                shares[partition].append(entry)
            continue
        # A piece without objects goes somewhere too, so that `forget` knows its name.
        by_partition = _shares(entry.sentences, partitions) or {int.from_bytes(entry.fingerprint[:4]) % partitions: []}
        for partition, sentences in by_partition.items():
            shares[partition].append(with_sentences(entry, sentences))
    return shares


def _shares(sentences: list[ScoredSentence], partitions: int) -> dict[int, list[ScoredSentence]]:
    shares: defaultdict[int, list[ScoredSentence]] = defaultdict(list)

    def share(sentence: ScoredSentence, key: str, own: dict[int, ScoredSentence]) -> ScoredSentence:
        if (partition := partition_of(key, partitions)) not in own:
            own[partition] = ScoredSentence(sentence.identity, [], [], "", leads=not own)
            shares[partition].append(own[partition])
        return own[partition]

    for sentence in sentences:
        own: dict[int, ScoredSentence] = {}
        for name in sentence.objects:
            share(sentence, name, own).objects.append(name)
        for pair in sentence.pairs:
            part = share(sentence, pair.key, own)
            part.pairs.append(pair)
            part.text = sentence.text
    return shares
