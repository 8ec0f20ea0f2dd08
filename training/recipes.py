"""How each model is made."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from safetensors.numpy import save_file

from nearkb.models.baselines.lstm import Lstm
from nearkb.models.baselines.parsing import Parser
from nearkb.models.baselines.serving import BaselineClassifier
from nearkb.models.baselines.svm import Svm
from nearkb.models.common import shipped
from nearkb.models.common.graphs import read_metadata
from nearkb.models.common.seed import SEED
from nearkb.models.extract import Extractor
from nearkb.models.loading import (
    load_classifier,
    load_extractor,
    load_prior,
    load_vectors,
    load_vocabulary,
    needing_extra,
)
from nearkb.models.relation.devices import choose_device
from nearkb.models.relation.on_torch import TorchClassifier
from nearkb.models.relation.protocol import Question, confidences
from nearkb.models.text.annotator import Annotator
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.names import singular
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Mining, Training
from nearkb.training import compounds, contrast, lexicons, relation_lessons, senses, student
from nearkb.training.assertions import Assertion, is_conceptnet_dump, read_assertions
from nearkb.training.corpus import sentences_by_source
from nearkb.training.labelled import LabelledSentence, paper_split, read_labelled
from nearkb.training.lessons import calibration_rows, labelled_lessons, labelled_questions, unlabelled_questions
from nearkb.training.lexicons import everyday_words
from nearkb.training.parse_rules import ParseRules
from nearkb.training.placed import factual
from nearkb.training.prior import with_scene_codes
from nearkb.training.prior_recipe import PriorRecipe
from nearkb.training.public_data import published
from nearkb.training.relations_recipe import RelationsRecipe
from nearkb.training.starter import build_starter
from nearkb.training.student import Lesson
from nearkb.training.tagged_text import read_treebank, teacher_tags
from nearkb.training.tagger import train_tagger
from nearkb.training.wordnet import WordNet

if TYPE_CHECKING:
    from nearkb.training.teacher import Teacher

logger = logging.getLogger(__name__)

_TAGGER_SENTENCES_PER_SOURCE = 70_000
_SENSE_CAPTIONS = 20_000
_SENSE_SENTENCES_PER_SOURCE = 20_000
_SEARCHED_SENTENCES_PER_SOURCE = 320_000
_TEACHER_FILLINGS = 6
_STUDENT_FILLINGS = 120
_REHEARSED_FILLINGS = 12
_REHEARSED_SENTENCES_PER_SOURCE = 60_000


def train(names: Iterable[str], settings: Training) -> None:
    """The output folder changes only once all are made, so a failed run never passes for a trained model."""
    start = shipped.folder(Mining(settings.model))
    with TemporaryDirectory() as scratch:
        # It is always a whole set, so later models are trained on the earlier ones that are in it.
        for model in filter(Path.is_file, start.iterdir()):
            earlier = settings.out / model.name
            shutil.copyfile(earlier if earlier.exists() and not settings.model else model, Path(scratch, model.name))
        Path(scratch).chmod(0o755)  # copying gives the output folder this mode
        recipes = _Recipes(settings, Path(scratch))
        for name in names:
            recipes.make(name)
        if Path(scratch, shipped.STARTER.name).exists():
            shutil.rmtree(settings.out / shipped.STARTER.name, ignore_errors=True)
        shutil.copytree(scratch, settings.out, copy_function=shutil.copyfile, dirs_exist_ok=True)


class _Recipes:
    def __init__(self, settings: Training, out: Path) -> None:
        self.settings, self._out, self._wordnet = settings, out, WordNet(settings.wordnet)
        self._classifier_path = out / shipped.CLASSIFIER
        self._mining = Mining(model=out, device=settings.device)

    def make(self, name: str) -> None:
        logger.info("making %s", name)
        if name.startswith("lstm-"):
            self._paper_model(reading={"word": "Word", "pos": "POS", "norm": "Norm"}[name.removeprefix("lstm-")])
        else:
            getattr(self, name)()

    def lemmas(self) -> None:
        lexicons.build_lemmas(self._wordnet, self._out / shipped.LEMMAS)

    def spellings(self) -> None:
        lexicons.build_spellings(self._out / shipped.SPELLINGS)

    def objects(self) -> None:
        lexicons.build_vocabulary(self._wordnet, self._out / shipped.OBJECTS)

    def frequencies(self) -> None:
        with needing_extra("train"):
            from nearkb.training.frequencies import build_frequencies
        build_frequencies(load_vocabulary(self._mining).objects, self._out / shipped.FREQUENCIES)

    def tagger(self) -> None:
        sentences = self._sample(_TAGGER_SENTENCES_PER_SOURCE)
        objects, lemmatizer = load_vocabulary(self._mining).objects, Lemmatizer.load(self._out / shipped.LEMMAS)
        taught = teacher_tags(sentences, self.settings.pipeline, objects, lemmatizer)
        treebank = read_treebank(published(self.settings.data, "text/en_ewt-ud-train.conllu"))
        train_tagger(taught, treebank, everyday_words(objects), self._out / shipped.TAGGER)

    def senses(self) -> None:
        random, annotate = Random(SEED), Annotator(self._out)
        objects, vectors = load_vocabulary(self._mining).objects, load_vectors(self._mining)
        captions = [row.text for row in factual(self.settings.data, "train")]
        written = list(senses.written_sentences())
        sources = [
            random.sample(source, min(len(source), _SEARCHED_SENTENCES_PER_SOURCE)) for source in self._sources()
        ]
        searched = list(chain.from_iterable(sources))
        sample = [text for source in sources for text in source[:_SENSE_SENTENCES_PER_SOURCE]]
        sample += [each.text for each in written if all(each.labels.values())]
        text = annotate(random.sample(sample, len(sample)))
        doubted = [noun for word in senses.doubted_nouns() if (noun := singular(word, vectors.lemmatizer)) in objects]
        marked = [
            *senses.filled_sentences(text, doubted, self._wordnet, vectors, random),
            *senses.phrase_sentences(random.sample(searched, len(searched))),
            *senses.placing_sentences(doubted, everyday_words(objects), random),
            *written,
            *senses.semcor_sentences(published(self.settings.data, "senses/semcor_noun_supersenses.tsv.xz")),
            *senses.caption_sentences(random.sample(captions, min(len(captions), _SENSE_CAPTIONS))),
        ]
        senses.train_heads(marked, objects, annotate, vectors, self._out / shipped.SENSES)
        labelled = list(compounds.labelled(text, objects, random))
        senses.train_modifiers(labelled, annotate, vectors, self._out / shipped.COMPOUNDS)

    def vectors(self) -> None:
        with needing_extra("train"):
            from nearkb.training.vectors import build_vectors
        objects, lemmatizer = load_vocabulary(self._mining).objects, Lemmatizer.load(self._out / shipped.LEMMAS)
        views = self.settings.word_vectors, self.settings.sentence_encoder
        vectors = build_vectors(list(self._assertions()), self._wordnet, objects, lemmatizer, *views)
        vectors.save(self._out)
        # The space refers to the vectors by their rows.
        self.space()

    def space(self) -> None:
        with needing_extra("train"):
            from nearkb.training.space import build_space
        is_conceptnet = all(map(is_conceptnet_dump, self.settings.assertions))
        space = build_space(self._assertions(), load_vectors(self._mining), is_conceptnet)
        space.save(self._out)
        relations = ", ".join(map(repr, space.relations[:5]))
        logger.info(
            "%d concepts, %d assertions; relations: %s …", len(space.concepts), len(space.assertions), relations
        )

    def classifier(self) -> None:
        random, extractor = Random(SEED), load_extractor(self._mining)
        labelled = self._labelled(extractor)
        encoder = self._teacher(extractor, labelled)

        sources = list(self._sources())
        calibration = [row for source in sources for row in calibration_rows(source)]
        held_out = [row.text for row in paper_split(self.settings.data)[1] + calibration]
        questions = [q for q, _ in labelled_questions(extractor, contrast.sentences(_STUDENT_FILLINGS, random))]
        for source in sources:
            questions += unlabelled_questions(extractor, source, held_out, random)
        lessons = list(map(Lesson.of_nearness, questions, confidences(encoder, questions)))
        lessons += [Lesson.of_nearness(question, [near]) for question, near in labelled]
        words = student.common_words([lesson.question for lesson in lessons])
        classifier = student.distil(lessons, words, encoder.word_vectors(words, student.WIDTH))
        if len({row.near for row in calibration}) == 2:
            student.calibrate(classifier, labelled_questions(extractor, calibration))
        else:
            logger.warning("The text lacks the sentences that have labels for calibration, so there was none.")
        student.save(classifier, self._classifier_path)

    def relations(self) -> None:
        extractor, objects = load_extractor(self._mining), everyday_words(load_vocabulary(self._mining).objects)
        recipe = RelationsRecipe(extractor, objects, self.settings.data, ParseRules(self.settings.pipeline))
        classifier = recipe(
            self._small_classifier(self._classifier_path), load_classifier(self._mining), self._sources()
        )
        student.save(classifier, self._classifier_path)

    def prior(self) -> None:
        recipe = PriorRecipe(self._mining, self.settings.data, self.settings.kbs, self._wordnet)
        save_file(with_scene_codes(recipe(), recipe.vectors), self._out / shipped.PRIOR)

    def starter(self) -> None:
        build_starter(self.settings.kbs, load_prior(self._mining), self._out / shipped.STARTER.name)

    def tuned(self) -> None:
        if self.settings.labels is None:
            raise NearKBError("Tuning needs your labelled sentences: pass --labels FILE.")
        random, extractor = Random(SEED), load_extractor(self._mining)
        start = shipped.folder(Mining(self.settings.model)) / shipped.CLASSIFIER
        classifier = self._small_classifier(start)
        labelled = list(labelled_lessons(extractor, self._rows(extractor)))
        rehearsed = [q for q, _ in labelled_questions(extractor, contrast.sentences(_REHEARSED_FILLINGS, random))]
        rehearsed += [lesson.question for lesson in relation_lessons.written(extractor)]
        if self.settings.data:
            rehearsed += unlabelled_questions(extractor, self._sample(_REHEARSED_SENTENCES_PER_SOURCE), [], random)
        student.save(student.tune(classifier, labelled, rehearsed), self._classifier_path)

    def encoder(self) -> None:
        extractor = load_extractor(self._mining)
        self._teacher(extractor, self._labelled(extractor)).save(self._classifier_path)

    def svm(self) -> None:
        self._paper_model(reading=None)

    def _paper_model(self, reading: str | None) -> None:
        parser = Parser(self.settings.pipeline)
        questions, labels = zip(*self._labelled(load_extractor(self._mining)), strict=True)
        if len(set(labels)) < 2 or len(labels) < 10:
            raise NearKBError("This model needs ten or more labelled sentences, some near and some not.")
        instances = parser(questions)
        model = Lstm.trained(instances, labels, reading) if reading else Svm.trained(instances, labels)
        BaselineClassifier(parser, model).save(self._classifier_path)

    def _small_classifier(self, path: Path) -> TorchClassifier:
        if read_metadata(path).get("kind") != "student":
            raise NearKBError("Only the small classifier can be tuned. Train the others afresh, with --labels.")
        return TorchClassifier.load(path, choose_device(self.settings.device))

    def _labelled(self, extractor: Extractor) -> list[tuple[Question, bool]]:
        return labelled_questions(extractor, self._rows(extractor))

    def _rows(self, extractor: Extractor) -> list[LabelledSentence]:
        """The user's rows or, without any, the paper's training rows."""
        rows = read_labelled(self.settings.labels) if self.settings.labels else paper_split(self.settings.data)[0]
        all_posed = extractor.pose_questions([row[:3] for row in rows])
        if not any(all_posed):
            raise NearKBError("No labelled sentence mentions both its objects. The columns are sentence, a, b, label.")
        if lacking := all_posed.count(None):
            first = rows[all_posed.index(None)]
            logger.warning("Rows left out, as they lack an object: %d. The first: %r", lacking, first[:3])
        return rows

    def _teacher(self, extractor: Extractor, labelled: list[tuple[Question, bool]]) -> "Teacher":
        with needing_extra("train"):
            from nearkb.training.teacher import Teacher
        teacher = Teacher.pretrained(self.settings.teacher, choose_device(self.settings.device))
        teacher.fine_tune(labelled + labelled_questions(extractor, contrast.sentences(_TEACHER_FILLINGS, Random(SEED))))
        return teacher

    def _assertions(self) -> Iterator[Assertion]:
        return read_assertions(
            self.settings.assertions or sorted(published(self.settings.data, "conceptnet").iterdir())
        )

    def _sources(self) -> Iterator[list[str]]:
        yield from sentences_by_source(self.settings.data)
        yield self._wordnet.example_sentences()

    def _sample(self, per_source: int) -> list[str]:
        random = Random(SEED)
        return [text for source in self._sources() for text in random.sample(source, min(len(source), per_source))]
