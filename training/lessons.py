"""Prepares what the classifier learns from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import xxhash

from nearkb.models.extract import Extractor
from nearkb.models.relation.pairs import closest_pairs
from nearkb.models.relation.protocol import Question
from nearkb.schemas.documents import Document
from nearkb.sources.tables import read_table
from nearkb.training.fitting import SMOOTHING
from nearkb.training.labelled import LabelledSentence
from nearkb.training.student import UNTAUGHT, Lesson

_CALIBRATION_LABELS = Path(__file__).with_name("calibration_labels.tsv")
_MAX_PAIRS = 6
_MAX_TOKENS = 90
_CHUNK_SENTENCES = 5_000
_SHINGLE_WORDS = 6


def labelled_questions(extractor: Extractor, rows: Iterable[LabelledSentence]) -> list[tuple[Question, bool]]:
    rows = list(rows)
    all_posed = extractor.pose_questions([row[:3] for row in rows])
    return [(posed.question, row.near) for posed, row in zip(all_posed, rows, strict=True) if posed]


def labelled_lessons(extractor: Extractor, rows: Sequence[LabelledSentence]) -> Iterator[Lesson]:
    for posed, row in zip(extractor.pose_questions([row[:3] for row in rows]), rows, strict=True):
        if posed:
            placing = UNTAUGHT if row.placing is None else posed.in_order(row.placing)
            yield Lesson(posed.question, [abs(row.near - SMOOTHING)], [placing])


def calibration_rows(sentences: Iterable[str]) -> Iterator[LabelledSentence]:
    """Those of the sentences that have a label for calibration."""
    labels = {fields[0]: fields[1:] for _, fields in read_table(_CALIBRATION_LABELS)}
    for text in sentences:
        if label := labels.get(xxhash.xxh3_64_hexdigest(text.encode())):
            yield LabelledSentence(text, label[0], label[1], label[2] == "1")


def unlabelled_questions(
    extractor: Extractor, sentences: Sequence[str], held_out: Iterable[str], random: Random
) -> Iterator[Question]:
    """The candidate sentences, but for any that shares a run of words with a held-out sentence."""
    forbidden = {shingle for text in held_out for shingle in _shingles(text)}
    for start in range(0, len(sentences), _CHUNK_SENTENCES):
        documents = dict(enumerate(map(Document, sentences[start : start + _CHUNK_SENTENCES])))
        for candidate in extractor(documents, with_concepts=False).all_candidates:
            pairs = [(earlier.last, later.last) for earlier, later in closest_pairs(candidate.mentions).values()]
            if pairs and len(candidate.words) <= _MAX_TOKENS and forbidden.isdisjoint(_shingles(candidate.text)):
                yield Question(candidate.words, candidate.tags, random.sample(pairs, min(len(pairs), _MAX_PAIRS)))


def _shingles(text: str) -> Iterator[tuple[str, ...]]:
    # The paper's sentences end at semicolons, so a short one can be a whole clause of ours.
    for clause in text.lower().split(";"):
        words = re.findall("[a-z]+", clause)
        for start in range(max(len(words) - _SHINGLE_WORDS + 1, len(words) > 2)):
            yield tuple(words[start : start + _SHINGLE_WORDS])
