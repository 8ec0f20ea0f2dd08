"""Turns a sentence and any two lemmas, in the vocabulary or not, into a question for the classifier."""

from collections.abc import Sequence
from itertools import product

from nearkb.models.classifier import AnyClassifier, Question
from nearkb.models.extract import Extractor
from nearkb.models.text.layout import plain, single_spaced
from nearkb.models.text.lemmas import Lemmatizer
from nearkb.models.text.tagged import Sentence
from nearkb.models.text.tags import NOUNS
from nearkb.models.vocabulary import normal_form, singular
from nearkb.schemas.messages import Mention


def pose_questions(extractor: Extractor, rows: Sequence[Sequence[str]]) -> list[Question | None]:
    """One question for each (sentence, a, b), or None where the sentence does not mention both."""
    questions: list[Question | None] = []
    sentences = extractor.analyze([single_spaced(plain(text)) or "." for text, _, _ in rows])
    for sentence, mentions, (_, a, b) in zip(sentences, extractor.find_objects(sentences), rows, strict=True):
        heads = (_heads(sentence, mentions, normal_form(name), extractor.analyze.lemmatizer) for name in (a, b))
        pairs = [(min(pair), max(pair)) for pair in product(*heads) if pair[0] != pair[1]]
        closest = min(pairs, key=lambda pair: (pair[1] - pair[0], pair), default=None)
        questions.append(closest and Question(sentence.words, sentence.tags, [closest]))
    return questions


def classify_rows(extractor: Extractor, classifier: AnyClassifier, rows: Sequence[Sequence[str]]) -> list[float | None]:
    """One confidence for each (sentence, a, b), or None where the sentence does not mention both."""
    questions = pose_questions(extractor, rows)
    answers = iter(classifier.confidences([question for question in questions if question]))
    return [next(answers)[0] if question else None for question in questions]


def _heads(sentence: Sentence, mentions: list[Mention], name: str, lemmatizer: Lemmatizer) -> list[int]:
    """The tokens that mining would take for `name` or, failing that, any that spell it."""
    if mined := [mention.last for mention in mentions if mention.object == name]:
        return mined
    spelled = _spelled(sentence, name, lemmatizer)
    return [token for token in spelled if sentence.tags[token] in NOUNS] or spelled


def _spelled(sentence: Sentence, name: str, lemmatizer: Lemmatizer) -> list[int]:
    *modifiers, head = singular(name, lemmatizer).split(" ")
    found = []
    for token, (word, lemma) in enumerate(zip(sentence.words, sentence.lemmas, strict=True)):
        if head in (word, lemma, singular(word, lemmatizer), word.removesuffix("s")):
            before = [word for word in sentence.words[:token] if word != "-"]
            if before[len(before) - len(modifiers) :] == modifiers:
                found.append(token)
    return found
