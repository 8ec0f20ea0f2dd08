"""The extract stage: documents in, concepts and candidate sentences out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
from xxhash import xxh3_128_digest, xxh32_digest

from nearkb.models.common import shipped
from nearkb.models.concepts.finder import ConceptFinder
from nearkb.models.objects.matcher import ObjectMatcher
from nearkb.models.objects.senses import Senses
from nearkb.models.objects.vocabulary import Vocabulary
from nearkb.models.relation.posing import Posed, pose_question
from nearkb.models.similarity.space import ConceptSpace
from nearkb.models.similarity.vectors import TermVectors
from nearkb.models.text.annotator import Annotator
from nearkb.models.text.cleaning import clean_passages, sentences_of
from nearkb.models.text.languages import are_foreign
from nearkb.models.text.tagged import Sentences
from nearkb.schemas.documents import Document, folded
from nearkb.schemas.events import SentenceConcepts
from nearkb.schemas.limits import MAX_SENTENCE_CHARS, MAX_SENTENCE_OBJECTS, MAX_SENTENCE_TOKENS, MAX_WORD_CHARS
from nearkb.schemas.messages import SENTENCE_ID_BYTES, Candidate
from nearkb.schemas.settings import Mining

SKIP_REASONS = "long_sentence", "too_many_objects", "long_word", "other_language"
LONG_SENTENCE, TOO_MANY_OBJECTS, LONG_WORD, OTHER_LANGUAGE = SKIP_REASONS


@dataclass
class Extraction:
    candidates: dict[int, list[Candidate]] = field(default_factory=dict)
    """By the document's number, as are the concepts."""
    concepts: dict[int, list[SentenceConcepts]] = field(default_factory=dict)
    sentences: int = 0
    tokens: int = 0
    skips: Counter[tuple[int, str]] = field(default_factory=Counter)
    """Sentences that gave no counts, by the document's number and the reason. A long word loses only itself."""
    unread: int = 0
    """Those of them too long to be tagged, which give no concepts either."""

    @property
    def all_candidates(self) -> list[Candidate]:
        return [candidate for own in self.candidates.values() for candidate in own]

    @property
    def skipped(self) -> Counter[str]:
        return Counter(reason for _, reason in self.skips.elements())


class Extractor:
    def __init__(self, vocabulary: Vocabulary, vectors: TermVectors, mining: Mining) -> None:
        self._mining, self._folder = mining, shipped.folder(mining)
        self.vectors, self.annotate = vectors, Annotator(self._folder, vectors.lemmatizer)
        self.find_objects = ObjectMatcher(vocabulary, self.annotate.lemmatizer, Senses(self._folder, self.vectors))

    @cached_property
    def find_concepts(self) -> ConceptFinder:
        return ConceptFinder(ConceptSpace.load(self._folder), self.vectors, self._mining)

    def __call__(self, documents: Mapping[int, Document], with_concepts: bool = True) -> Extraction:
        result = Extraction()
        owners, sentences = self._english_sentences(documents, result)
        result.sentences, result.tokens = len(owners), int(sentences.lengths.sum())
        for number in np.unique(sentences.numbers[sentences.ends - sentences.starts > MAX_WORD_CHARS]).tolist():
            result.skips[owners[number], LONG_WORD] += 1
        all_mentions = self.find_objects(sentences)
        all_objects = [list({mention.object: None for mention in own}) if own else [] for own in all_mentions]
        if with_concepts:
            found = map(SentenceConcepts, sentences.texts, self.find_concepts(sentences, all_mentions), all_objects)
            for owner, each in zip(owners, found, strict=True):
                result.concepts.setdefault(owner, []).append(each)

        bounds = sentences.firsts.tolist(), sentences.separators.tolist()
        for owner, text, mentions, objects, first, end in zip(
            owners, sentences.texts, all_mentions, all_objects, *bounds, strict=True
        ):
            if end - first > MAX_SENTENCE_TOKENS:
                result.skips[owner, LONG_SENTENCE] += 1
            elif len(objects) > MAX_SENTENCE_OBJECTS:
                result.skips[owner, TOO_MANY_OBJECTS] += 1
            elif len(objects) == 1:
                result.candidates.setdefault(owner, []).append(Candidate(_identity(text, objects[0]), mentions[:1]))
            elif objects:
                words, tags = sentences.word_list[first:end], sentences.tags[first:end]
                identity = _identity(text, tags + "".join([f"{each.object}{each.last}" for each in mentions]))
                result.candidates.setdefault(owner, []).append(Candidate(identity, mentions, text, words, tags))
        return result

    def pose_questions(self, rows: Sequence[Sequence[str]]) -> list[Posed | None]:
        """One question for each (sentence, a, b), or None where the sentence does not mention both."""
        texts = list(dict.fromkeys(text for text, _, _ in rows))
        sentences = self.annotate([" ".join(clean_passages(text)) or "." for text in texts])
        read = dict(zip(texts, zip(sentences, self.find_objects(sentences), strict=True), strict=True))
        return [pose_question(*read[text], a, b, self.annotate.lemmatizer) for text, a, b in rows]

    def trace(self, text: str) -> list[str]:
        """How the default concept parser read each sentence."""
        sentences = self.annotate([each for each in sentences_of(text) if len(each) <= MAX_SENTENCE_CHARS])
        return self.find_concepts.trace(sentences, self.find_objects(sentences))

    def _english_sentences(self, documents: Mapping[int, Document], result: Extraction) -> tuple[list[int], Sentences]:
        """With the number of each one's document. Those left out are counted in `result`."""
        owners, texts = [], []
        for owner, document in documents.items():
            for text in sentences_of(document.text):
                if len(text) > MAX_SENTENCE_CHARS:
                    result.skips[owner, LONG_SENTENCE] += 1
                    result.unread += 1
                else:
                    owners.append(owner)
                    texts.append(text)
        sentences = self.annotate(texts)
        if not (is_foreign := are_foreign(sentences)).any():
            return owners, sentences
        result.skips.update((owner, OTHER_LANGUAGE) for owner in compress(owners, is_foreign.tolist()))
        return list(compress(owners, (~is_foreign).tolist())), sentences.only(~is_foreign)


def _identity(text: str, reading: str) -> bytes:
    """`reading` is all that its counts depend on, besides its letters."""
    return xxh3_128_digest(folded(text).encode())[:SENTENCE_ID_BYTES] + xxh32_digest(reading.encode())
