"""The aggregate stage: stored rows, scored pieces and withdrawals in; changed rows out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nearkb.kb.evidence import as_evidence
from nearkb.kb.ledger import Ledger
from nearkb.kb.rows import (
    FACT_INDEX,
    OBJECTS,
    PAIRS,
    QUOTES,
    REVERSED_PAIRS,
    SIZE,
    Quote,
    Rows,
    RowSource,
    Size,
    read_size,
)
from nearkb.kb.totals import UNSEEN, Expectation, Totals
from nearkb.schemas.events import Evidence, pair_names
from nearkb.schemas.messages import Piece, Receipt, ScoredSentence, Withdrawal
from nearkb.schemas.settings import Mining

Entry = Piece[ScoredSentence] | Withdrawal


@dataclass(frozen=True)
class PairChanges:
    pairs: dict[str, Totals]
    """A pair whose f0 is 0 is gone."""
    previous: Mapping[str, Totals]

    @property
    def retracted(self) -> list[str]:
        """The pairs that have stopped being facts."""
        return [key for key, new in self.pairs.items() if self.previous.get(key, UNSEEN).is_fact > new.is_fact]

    def resized(self, size: Size) -> Size:
        for key, new in self.pairs.items():
            old = self.previous.get(key, UNSEEN)
            size.pairs += (new.f0 > 0) - (old.f0 > 0)
            size.facts += new.is_fact - old.is_fact
        return size

    def rows(self) -> Rows:
        return PAIRS.rows({key: totals if totals.f0 else None for key, totals in self.pairs.items()})

    def index_rows(self) -> Rows:
        """What a store needs besides, if it is to answer queries."""
        reversed_pairs, facts = {}, {}
        for key, new in self.pairs.items():
            old = self.previous.get(key, UNSEEN)
            if new.f3 or old.f3:
                a, b = pair_names(key)
                reversed_pairs[f"{b}|{a}"] = new if new.f3 else None
            if new.is_fact != old.is_fact:
                facts[key] = new.is_fact or None
        return REVERSED_PAIRS.rows(reversed_pairs) | FACT_INDEX.rows(facts)


@dataclass(frozen=True)
class Update:
    """The new values of all that changed, and the rows that hold them."""

    changes: PairChanges
    objects: dict[str, int]
    quotes: dict[str, list[Quote]]
    earlier_quotes: Mapping[str, list[Quote]]
    size: Size
    rows: Rows
    receipts: list[Receipt]
    """One for each withdrawal."""
    counted: int
    repeats: int

    def evidence(self) -> Iterator[tuple[str, list[Evidence]]]:
        """Those of the quotes whose change users would see."""
        for key, best in self.quotes.items():
            kept = self.earlier_quotes.get(key, ())
            if len(shown := as_evidence(best)) != len(kept) or shown != as_evidence(kept):
                yield key, shown


def aggregate(stored: RowSource, entries: Sequence[Entry], mining: Mining) -> Update:
    ledger, receipts = Ledger(stored, mining.count_repeats), []
    ledger.fetch([e for e in entries if isinstance(e, Piece)], (e for e in entries if isinstance(e, Withdrawal)))
    for entry in entries:
        if isinstance(entry, Piece):
            ledger.add(entry)
        else:
            receipts.append(ledger.withdraw(entry))

    objects = _object_counts(stored, ledger)
    changes = _pair_changes(stored, ledger, mining.fact_threshold)
    quotes, earlier_quotes = _quotes(stored, ledger, changes, mining.evidence)
    size = changes.resized(read_size(stored))
    size.version += 1
    size.last_withdrawn_pair = min(ledger.quotations.withdrawn_pairs, default=size.last_withdrawn_pair)
    rows = ledger.rows() | changes.rows() | OBJECTS.rows({name: count or None for name, count in objects.items()})
    rows |= QUOTES.rows({key: best or None for key, best in quotes.items()}) | SIZE.rows({"": size})
    return Update(changes, objects, quotes, earlier_quotes, size, rows, receipts, ledger.counted, ledger.repeats)


def _object_counts(stored: RowSource, ledger: Ledger) -> dict[str, int]:
    differences = Counter(ledger.tally.gained.objects)
    differences.subtract(ledger.tally.lost.objects)
    before = OBJECTS.read(stored, list(differences))
    return {name: before.get(name, 0) + difference for name, difference in differences.items() if difference}


def _pair_changes(stored: RowSource, ledger: Ledger, fact_threshold: int | None) -> PairChanges:
    gained, lost, offers = ledger.tally.gained.pairs, ledger.tally.lost.pairs, ledger.quotations.offers
    previous = PAIRS.read(stored, list(offers.keys() | lost.keys() | ledger.quotations.withdrawn_pairs | gained.keys()))
    pairs = {}
    for key in gained | lost:
        old = previous.get(key, UNSEEN)
        latest = offers[key][-1][1] if key in offers else None
        expected = Expectation(latest.relatedness, latest.prior, latest.is_alike) if latest else old.expected
        new = old.changed(gained.get(key, ()), lost.get(key, ()), expected, fact_threshold)
        if new != old and (new.f0 or old.f0):
            pairs[key] = new
    return PairChanges(pairs, previous)


def _quotes(
    stored: RowSource, ledger: Ledger, changes: PairChanges, takes_offers: bool
) -> tuple[dict[str, list[Quote]], dict[str, list[Quote]]]:
    """Those that changed, and those that were stored."""
    quotations = ledger.quotations
    keys = [*(quotations.offers if takes_offers else ()), *sorted(quotations.withdrawn_pairs)]
    before = QUOTES.read(stored, [key for key in keys if key in changes.previous])
    quotes = {}
    for key in dict.fromkeys(keys):
        kept = before.get(key, [])
        if (best := quotations.best(key, kept, takes_offers)) != kept:
            quotes[key] = best
    return quotes, before
