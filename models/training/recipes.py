"""How each shipped model is made."""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch

from nearkb.models import shipped
from nearkb.models.classifier import Classifier, choose_device
from nearkb.models.extract import Extractor
from nearkb.models.training import contrast, lexicons, student
from nearkb.models.training.corpus import sentences_by_source
from nearkb.models.training.fitting import SEED
from nearkb.models.training.labelled import paper_split
from nearkb.models.training.questions import accuracy, labelled_questions, unlabelled_questions
from nearkb.models.training.tagger import train_tagger
from nearkb.models.training.teacher import Teacher
from nearkb.models.training.wordnet import WordNet
from nearkb.models.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_TAGGER_SENTENCES_PER_SOURCE = 200_000
_TEACHER_FILLINGS = 6
_STUDENT_FILLINGS = 120


class Recipes:
    def __init__(self, data: Path, wordnet: Path, out: Path, tagger_teacher: str, teacher: str, device: str) -> None:
        self._data, self._wordnet, self._out = data, WordNet(wordnet), out
        self._tagger_teacher, self._teacher, self._device = tagger_teacher, teacher, device
        # The folder is always a whole set, so later models are trained on the earlier ones that are in it.
        out.mkdir(parents=True, exist_ok=True)
        for model in shipped.FOLDER.iterdir():
            if not (out / model.name).exists():
                shutil.copyfile(model, out / model.name)

    def lemmas(self) -> None:
        lexicons.build_lemmas(self._wordnet, self._out / shipped.LEMMAS)

    def objects(self) -> None:
        lexicons.build_vocabulary(self._wordnet, self._out / shipped.OBJECTS)

    def tagger(self) -> None:
        random = Random(SEED)
        samples = (random.sample(source, min(len(source), _TAGGER_SENTENCES_PER_SOURCE)) for source in self._sources())
        sentences = [sentence for sample in samples for sentence in sample]
        train_tagger(sentences, self._tagger_teacher, self._out / shipped.TAGGER)

    def classifier(self) -> None:
        random = Random(SEED)
        extractor = Extractor(Vocabulary.shipped(self._out), self._out)
        training_rows, test_rows = paper_split(self._data)
        paper = labelled_questions(extractor, training_rows)
        teacher = Teacher(self._teacher, choose_device(self._device))
        teacher.fine_tune(paper + labelled_questions(extractor, contrast.sentences(_TEACHER_FILLINGS, random)))

        questions = [q for q, _ in labelled_questions(extractor, contrast.sentences(_STUDENT_FILLINGS, random))]
        for source in self._sources():
            questions += unlabelled_questions(extractor, source, [row.text for row in test_rows], random)
        lessons = list(zip(questions, teacher.confidences(questions), strict=True))
        lessons += [(question, torch.tensor([float(near)])) for question, near in paper]
        words = student.common_words([question for question, _ in lessons])
        path = self._out / shipped.CLASSIFIER
        student.train_student(lessons, words, teacher.word_vectors(words, student.WIDTH), path)
        right = accuracy(extractor, Classifier.load(path, self._device), test_rows)
        logger.info("accuracy on the paper's test rows: %.3f", right)

    def _sources(self) -> Iterator[list[str]]:
        yield from sentences_by_source(self._data)
        yield self._wordnet.example_sentences()
