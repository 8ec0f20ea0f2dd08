"""The score stage: candidate sentences in, a confidence for each of their pairs out."""

from collections.abc import Sequence

from nearkb.models.classifier import Classifier, Question
from nearkb.models.pairs import closest_pairs
from nearkb.schemas.messages import CONFIDENCE_SCALE, Candidate, ScoredPair, ScoredSentence


def score(classifier: Classifier, candidates: Sequence[Candidate]) -> list[ScoredSentence]:
    pairs = [closest_pairs(candidate.mentions) for candidate in candidates]
    questions = [
        Question(candidate.words, candidate.tags, [(earlier.last, later.last) for earlier, later in own.values()])
        for candidate, own in zip(candidates, pairs, strict=True)
        if own
    ]
    answers = iter(classifier.confidences(questions))
    scored = []
    for candidate, own in zip(candidates, pairs, strict=True):
        scored_pairs = []
        for (key, (a, b)), confidence in zip(own.items(), next(answers) if own else (), strict=True):
            if b.object < a.object:
                a, b = b, a
            scaled = round(confidence * CONFIDENCE_SCALE)
            scored_pairs.append(ScoredPair(key, scaled, (a.start, a.end), (b.start, b.end)))
        objects = list(dict.fromkeys(mention.object for mention in candidate.mentions))
        scored.append(ScoredSentence(candidate.position, objects, scored_pairs, candidate.document, candidate.text))
    return scored
