"""Teaches relations to the small classifier, whose earlier self keeps teaching it nearness."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from nearkb.models.common.seed import SEED
from nearkb.models.extract import Extractor
from nearkb.models.relation.on_torch import TorchClassifier
from nearkb.models.relation.protocol import Classifier, Question, confidences
from nearkb.training import contrast, relation_lessons, student
from nearkb.training.labelled import paper_split
from nearkb.training.lessons import labelled_lessons, labelled_questions, unlabelled_questions
from nearkb.training.parse_rules import ParseRules
from nearkb.training.placed import factual
from nearkb.training.student import Lesson

logger = logging.getLogger(__name__)

_SEARCHED_SENTENCES = 320_000
_PARSED_SENTENCES_PER_WORD = 900
# From each large source, beyond those that are parsed.
_REHEARSED_SENTENCES = 20_000
_PATTERN_FILLINGS, _COMPOUND_COPIES, _WRITTEN_COPIES = 16, 3, 11


class RelationsRecipe:
    def __init__(self, extractor: Extractor, objects: Sequence[str], data: Path | None, rules: ParseRules) -> None:
        self._extractor, self._objects, self._data, self._rules = extractor, objects, data, rules
        self._random = Random(SEED)

    def __call__(
        self, classifier: TorchClassifier, earlier: Classifier, sources: Iterable[list[str]]
    ) -> TorchClassifier:
        extractor, random = self._extractor, self._random
        train, test = paper_split(self._data)
        held_out = [row.text for row in test] + [row.text for row in factual(self._data, "dev")]
        parsed, rehearsed = self._text(sources, held_out)
        patterns = labelled_questions(extractor, contrast.sentences(_PATTERN_FILLINGS, random))
        written = relation_lessons.written(extractor)
        varied = relation_lessons.with_other_objects(written, _WRITTEN_COPIES, self._objects, extractor, random)
        logger.info("parsing %d sentences", len(parsed))
        lessons = [
            *relation_lessons.from_parses(parsed, earlier, self._rules),
            *relation_lessons.from_captions(extractor, factual(self._data, "train"), earlier),
            *relation_lessons.from_patterns(patterns, self._rules),
            *relation_lessons.from_compounds(extractor, _COMPOUND_COPIES, random),
            *relation_lessons.with_modifiers(varied, random),
            *map(Lesson.of_nearness, rehearsed, confidences(earlier, rehearsed)),
            *labelled_lessons(extractor, train * 2),
        ]
        return student.teach_relations(classifier, lessons)

    def _text(self, sources: Iterable[list[str]], held_out: list[str]) -> tuple[list[Question], list[Question]]:
        """What to parse, and what only to rehearse."""
        parsed: list[Question] = []
        rehearsed: list[Question] = []
        for source in filter(None, sources):
            texts = self._random.sample(source, min(len(source), _SEARCHED_SENTENCES))
            own = unlabelled_questions(self._extractor, texts, held_out, self._random)
            # A source of short sentences says the same things many times.
            parsed += islice(own, _PARSED_SENTENCES_PER_WORD * sum(text.count(" ") for text in texts) // len(texts))
            rehearsed += islice(own, _REHEARSED_SENTENCES * (len(source) > len(texts)))
        return parsed, rehearsed
