"""Keeps each pair's most confident sentences."""

from collections.abc import Iterable
from operator import attrgetter

import xxhash

from nearkb.schemas.events import Evidence
from nearkb.schemas.limits import EVIDENCE_PER_PAIR, MAX_EVIDENCE_CHARS
from nearkb.schemas.messages import CONFIDENCE_SCALE, ScoredPair, ScoredSentence

_GAP = " … "
_CONFIDENCE = attrgetter("confidence")


def best_evidence(kept: list[Evidence], found: Iterable[tuple[ScoredSentence, ScoredPair]]) -> list[Evidence]:
    """The best distinct sentences of both. It is the same in whatever order and batches they come."""
    floor = kept[-1].confidence if len(kept) == EVIDENCE_PER_PAIR else 0.0
    contenders = [_quote(sentence, pair) for sentence, pair in found if pair.confidence / CONFIDENCE_SCALE >= floor]
    if not contenders:
        return kept
    if len(kept) + len(contenders) == 1:
        return contenders
    best: dict[str, Evidence] = {}
    ranked = sorted(kept + contenders, key=_CONFIDENCE, reverse=True)
    if len(set(map(_CONFIDENCE, ranked))) < len(ranked):
        ranked.sort(key=_rank)
    for evidence in ranked:
        best.setdefault(evidence.text, evidence)
    return list(best.values())[:EVIDENCE_PER_PAIR]


def _rank(evidence: Evidence) -> tuple[float, int, str]:
    return -evidence.confidence, xxhash.xxh3_64_intdigest(evidence.text.encode()), evidence.document


def _quote(sentence: ScoredSentence, pair: ScoredPair) -> Evidence:
    text, a_span, b_span = sentence.text, pair.a_span, pair.b_span
    if len(text) > MAX_EVIDENCE_CHARS:
        text, *spans = _excerpt(text, min(a_span, b_span), max(a_span, b_span))
        a_span, b_span = spans if a_span < b_span else reversed(spans)
    return Evidence(text, pair.confidence / CONFIDENCE_SCALE, sentence.document, a_span, b_span)


def _excerpt(
    text: str, earlier: tuple[int, int], later: tuple[int, int]
) -> tuple[str, tuple[int, int], tuple[int, int]]:
    """Equal context around both mentions, and their spans in the result."""
    mentioned = earlier[1] - earlier[0] + later[1] - later[0]
    context = (MAX_EVIDENCE_CHARS - 3 * len(_GAP) - mentioned) // 4
    before, between, after = text[: earlier[0]], text[earlier[1] : later[0]], text[later[1] :]
    if len(before) > context:
        before = _GAP.lstrip() + before[-context:].partition(" ")[2]
    if len(between) > 2 * context:
        between = between[:context].rpartition(" ")[0] + _GAP + between[-context:].partition(" ")[2]
    if len(after) > context:
        after = after[:context].rpartition(" ")[0] + _GAP.rstrip()
    head = before + text[slice(*earlier)]
    body = head + between + text[slice(*later)]
    return body + after, (len(before), len(head)), (len(head) + len(between), len(body))
