"""Keeps each pair's most confident sentences."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

import xxhash
from msgspec.structs import replace

from nearkb.kb.rows import Quote
from nearkb.schemas.documents import folded
from nearkb.schemas.events import Evidence, pair_names
from nearkb.schemas.limits import EVIDENCE_PER_PAIR, MAX_EVIDENCE_CHARS
from nearkb.schemas.messages import CONFIDENCE_SCALE, ScoredPair, ScoredSentence
from nearkb.schemas.relations import PLACINGS

_GAP = " … "
_HOLDER_BYTES = 8
_SHOWN = attrgetter(*Evidence.__struct_fields__)
_CONFIDENCE = attrgetter("confidence")

_Offer = tuple[ScoredSentence, ScoredPair, str, bytes, int]
"""With its document, its holder, and how many withdrawals came before it."""


class Quotations:
    """The sentences that one update offers as evidence, and the holders that it withdraws."""

    def __init__(self) -> None:
        self.offers: defaultdict[str, list[_Offer]] = defaultdict(list)
        self.withdrawn_pairs: set[str] = set()
        self._withdrawals = 0
        self._withdrawn_at: dict[bytes | tuple[str, str], int] = {}

    def offer(self, sentence: ScoredSentence, document: str, fingerprint: bytes) -> None:
        for pair in sentence.pairs:
            self.offers[pair.key].append((sentence, pair, document, fingerprint[:_HOLDER_BYTES], self._withdrawals))

    def withdraw(self, fingerprint: bytes, keys: Iterable[str]) -> None:
        self._note(fingerprint[:_HOLDER_BYTES], keys)

    def withdraw_old(self, document: str, key: str) -> None:
        self._note((document, key), [key])

    def best(self, key: str, kept: list[Quote], takes_offers: bool) -> list[Quote]:
        """A pair's evidence after the update. What was withdrawn leaves a gap, since no runner-up is stored."""
        offers = self.offers.get(key, []) if takes_offers else []
        if key in self.withdrawn_pairs:
            kept = [standing for quote in kept if (standing := self._standing(key, quote))]
            offers = [offer for offer in offers if self._stands(key, *offer[2:])]
        floor = kept[-1].confidence if len(kept) == EVIDENCE_PER_PAIR else 0.0
        contenders = [_quote(*offer[:4]) for offer in offers if offer[1].confidence / CONFIDENCE_SCALE >= floor]
        return _best_of(kept + contenders) if contenders else kept

    def _note(self, holder: bytes | tuple[str, str], keys: Iterable[str]) -> None:
        self._withdrawals += 1
        self._withdrawn_at[holder] = self._withdrawals
        self.withdrawn_pairs.update(keys)

    def _stands(self, key: str, document: str, holder: bytes, offered_after: int = 0) -> bool:
        return self._withdrawn_at.get(holder or (document, key), 0) <= offered_after

    def _standing(self, key: str, quote: Quote) -> Quote | None:
        spare = quote.spare if quote.spare and self._stands(key, *quote.spare) else None
        if self._stands(key, quote.document, quote.holder):
            return replace(quote, spare=spare)
        return spare and replace(quote, document=spare[0], holder=spare[1], spare=None)


def as_evidence(quotes: Iterable[Quote]) -> list[Evidence]:
    return [Evidence(*_SHOWN(each)) for each in quotes]


def _best_of(quotes: list[Quote]) -> list[Quote]:
    """The best distinct sentences. They are the same in whatever order and batches they come."""
    if len(quotes) == 1:
        return quotes
    best: dict[str, Quote] = {}
    least = 1.0
    for quote in sorted(quotes, key=_CONFIDENCE, reverse=True):
        if len(best) >= EVIDENCE_PER_PAIR and quote.confidence < least:
            break
        least = quote.confidence
        if (held := best.setdefault(letters := folded(quote.text), quote)) is not quote:
            best[letters] = _one_of(held, quote)
    return sorted(best.values(), key=_rank)[:EVIDENCE_PER_PAIR]


def _one_of(held: Quote, copy: Quote) -> Quote:
    first, second = sorted((held, copy), key=_rank)
    if first.text != second.text:
        return first
    if (first.document, first.holder) == (second.document, second.holder):
        return replace(first, spare=held.spare or copy.spare)
    return replace(first, spare=(second.document, second.holder))


def _rank(quote: Quote) -> tuple[float, int, str]:
    return -quote.confidence, xxhash.xxh3_64_intdigest(quote.text.encode()), quote.document


def _quote(sentence: ScoredSentence, pair: ScoredPair, document: str, holder: bytes) -> Quote:
    text, a_span, b_span = sentence.text, pair.a_span, pair.b_span
    if len(text) > MAX_EVIDENCE_CHARS:
        text, *spans = _excerpt(text, min(a_span, b_span), max(a_span, b_span))
        a_span, b_span = spans if a_span < b_span else reversed(spans)
    placing = PLACINGS[pair.placing]
    stated = placing.relation, placing.subject_among(*pair_names(pair.key))
    return Quote(text, pair.confidence / CONFIDENCE_SCALE, document, a_span, b_span, *stated, holder)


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
