"""The aggregate stage: stored rows and scored sentences in, changed rows out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from nearkb.kb.evidence import best_evidence
from nearkb.kb.rows import EVIDENCE, OBJECTS, PAIRS, SIZE, Rows, RowSource, Size, read_size
from nearkb.kb.totals import Totals
from nearkb.schemas.events import Evidence
from nearkb.schemas.messages import ScoredPair, ScoredSentence
from nearkb.schemas.settings import Mining


@dataclass(frozen=True)
class Update:
    """The new values of all that changed."""

    pairs: dict[str, Totals]
    objects: dict[str, int]
    evidence: dict[str, list[Evidence]]
    retracted: list[str]
    """The pairs that have stopped being facts."""
    size: Size

    def rows(self) -> Rows:
        rows = PAIRS.rows(self.pairs) | OBJECTS.rows(self.objects) | EVIDENCE.rows(self.evidence)
        return rows | SIZE.rows({"": self.size})


def aggregate(stored: RowSource, sentences: Iterable[ScoredSentence], mining: Mining) -> Update:
    mentioned: list[str] = []
    found: defaultdict[str, list[tuple[ScoredSentence, ScoredPair]]] = defaultdict(list)
    for sentence in sentences:
        mentioned += sentence.objects
        for pair in sentence.pairs:
            found[pair.key].append((sentence, pair))

    counts = Counter(mentioned)
    counts.update(OBJECTS.read(stored, list(counts)))
    previous = PAIRS.read(stored, list(found))
    unseen, threshold = Totals(), mining.fact_threshold
    pairs = {
        key: previous.get(key, unseen).plus([pair.confidence for _, pair in new], new[-1][1].relatedness, threshold)
        for key, new in found.items()
    }

    evidence = {}
    if mining.evidence:
        stored_evidence = EVIDENCE.read(stored, list(previous))
        for key, new in found.items():
            kept = stored_evidence.get(key, [])
            if (best := best_evidence(kept, new)) != kept:
                evidence[key] = best

    retracted = [key for key, totals in previous.items() if totals.is_fact and not pairs[key].is_fact]
    return Update(pairs, dict(counts), evidence, retracted, resized(stored, previous, pairs))


def resized(stored: RowSource, previous: dict[str, Totals], pairs: dict[str, Totals]) -> Size:
    """The KB's size once `pairs` have replaced those of them that were stored."""
    size = read_size(stored)
    size.pairs += len(pairs) - len(previous)
    size.facts += sum([new.is_fact for new in pairs.values()]) - sum([old.is_fact for old in previous.values()])
    return size
