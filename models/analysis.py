"""Both stages over texts, for a caller who wants to see the result and store nothing."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from nearkb.models.loading import load_extractor, load_scorer
from nearkb.schemas.answers import AnalysedPair, AnalysedSentence, Analysis
from nearkb.schemas.documents import Document
from nearkb.schemas.events import pair_names
from nearkb.schemas.messages import CONFIDENCE_SCALE, ScoredPair
from nearkb.schemas.relations import PLACINGS, UNSTATED
from nearkb.schemas.settings import Mining
from nearkb.schemas.sizing import batched_by_size

if TYPE_CHECKING:
    from nearkb.models.extract import Extractor
    from nearkb.models.relation.protocol import Classifier, Verdict

_BATCH_CHARS = 400_000


class Analyser:
    """Making one loads the models, so keep it. Use it from one thread at a time."""

    def __init__(self, mining: Mining | None = None) -> None:
        self._extract, self._score = load_extractor(mining or Mining()), load_scorer(mining or Mining())

    def analyse(self, text: str) -> Analysis:
        return self._analyse([text])[0]

    def analyse_all(self, texts: Iterable[str]) -> list[Analysis]:
        """Many times faster on short texts than one call for each."""
        if isinstance(texts, str):
            raise TypeError("analyse_all takes several texts. For one, call analyse.")
        return [each for batch in batched_by_size(texts, len, _BATCH_CHARS) for each in self._analyse(batch)]

    def _analyse(self, texts: list[str]) -> list[Analysis]:
        extraction = self._extract(dict(enumerate(map(Document, texts))))
        pairs = {scored.text: list(map(_public, scored.pairs)) for scored in self._score(extraction.all_candidates)}
        analyses = [Analysis([], {}) for _ in texts]
        for index, sentences in extraction.concepts.items():
            analyses[index].sentences = [
                AnalysedSentence(each.text, each.concepts, each.objects, pairs.get(each.text, [])) for each in sentences
            ]
        for (index, reason), count in extraction.skips.items():
            analyses[index].skipped[reason] = count
        return analyses


def classify_rows(
    extractor: "Extractor", classifier: "Classifier", rows: Sequence[Sequence[str]]
) -> list["Verdict | None"]:
    """A verdict for each (sentence, a, b), with a as the first, or None where the sentence does not mention both."""
    all_posed = extractor.pose_questions(rows)
    answers = iter(classifier.verdicts([posed.question for posed in all_posed if posed]))
    verdicts: list[Verdict | None] = []
    for posed in all_posed:
        confidence, placing = next(answers)[0] if posed else (0.0, UNSTATED)
        verdicts.append(posed and (confidence, posed.in_order(placing)))
    return verdicts


def _public(pair: ScoredPair) -> AnalysedPair:
    (a, b), placing = pair_names(pair.key), PLACINGS[pair.placing]
    confidence = pair.confidence / CONFIDENCE_SCALE
    return AnalysedPair(a, b, confidence, pair.a_span, pair.b_span, placing.relation, placing.subject_among(a, b))
