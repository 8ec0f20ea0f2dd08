"""Prepares what the classifier learns from. This half needs spaCy; `teacher` and `student` need only torch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from nearkb.models.classifier import Classifier, Question
from nearkb.models.extract import Extractor
from nearkb.models.pairs import closest_pairs
from nearkb.models.questions import classify_rows, pose_questions
from nearkb.models.training.labelled import LabelledSentence
from nearkb.schemas.documents import Document

_MAX_PAIRS = 4
_MAX_TOKENS = 90
_CHUNK_SENTENCES = 5_000
_SHINGLE_WORDS = 6


def labelled_questions(extractor: Extractor, rows: Iterable[LabelledSentence]) -> list[tuple[Question, bool]]:
    rows = list(rows)
    questions = pose_questions(extractor, [row[:3] for row in rows])
    return [(question, row.near) for question, row in zip(questions, rows, strict=True) if question]


def accuracy(extractor: Extractor, classifier: Classifier, rows: Sequence[LabelledSentence]) -> float:
    """As `nearkb classify` answers: a sentence in which an object is not found is "not near"."""
    confidences = classify_rows(extractor, classifier, [row[:3] for row in rows])
    verdicts = [confidence is not None and confidence > 0.5 for confidence in confidences]
    return sum(verdict == row.near for verdict, row in zip(verdicts, rows, strict=True)) / len(rows)


def unlabelled_questions(
    extractor: Extractor, sentences: Sequence[str], held_out: Iterable[str], random: Random
) -> Iterator[Question]:
    """The candidate sentences, but for any that shares a run of words with a held-out sentence."""
    forbidden = {shingle for text in held_out for shingle in _shingles(text)}
    for start in range(0, len(sentences), _CHUNK_SENTENCES):
        documents = dict(enumerate(map(Document, sentences[start : start + _CHUNK_SENTENCES])))
        for candidate in extractor(documents, with_concepts=False).candidates:
            pairs = [(earlier.last, later.last) for earlier, later in closest_pairs(candidate.mentions).values()]
            if pairs and len(candidate.words) <= _MAX_TOKENS and forbidden.isdisjoint(_shingles(candidate.text)):
                yield Question(candidate.words, candidate.tags, random.sample(pairs, min(len(pairs), _MAX_PAIRS)))


def _shingles(text: str) -> Iterator[tuple[str, ...]]:
    # The paper's sentences end at semicolons, so a short one can be a whole clause of ours.
    for clause in text.lower().split(";"):
        words = re.findall("[a-z]+", clause)
        for start in range(max(len(words) - _SHINGLE_WORDS + 1, len(words) > 2)):
            yield tuple(words[start : start + _SHINGLE_WORDS])
