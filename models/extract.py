"""The extract stage: documents in, concepts and candidate sentences out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from nearkb.models import shipped
from nearkb.models.concepts.finder import ConceptFinder
from nearkb.models.matcher import ObjectMatcher
from nearkb.models.similarity.space import ConceptSpace
from nearkb.models.similarity.vectors import TermVectors
from nearkb.models.text.analyzer import Analyzer
from nearkb.models.text.layout import sentences_of
from nearkb.models.vocabulary import Vocabulary
from nearkb.schemas.documents import Document
from nearkb.schemas.events import SentenceConcepts
from nearkb.schemas.limits import MAX_SENTENCE_CHARS, MAX_SENTENCE_OBJECTS, MAX_SENTENCE_TOKENS, MAX_WORD_CHARS
from nearkb.schemas.messages import Candidate
from nearkb.schemas.settings import Mining

SKIP_REASONS = LONG_SENTENCE, TOO_MANY_OBJECTS, LONG_WORD = "long_sentence", "too_many_objects", "long_word"


@dataclass
class Extraction:
    candidates: list[Candidate] = field(default_factory=list)
    concepts: dict[int, list[SentenceConcepts]] = field(default_factory=dict)
    """By the document's offset."""
    sentences: int = 0
    tokens: int = 0
    skips: Counter[tuple[int, str]] = field(default_factory=Counter)
    """Sentences past a limit, by the document's offset and the reason. With a long word, only that word is lost."""
    unread: int = 0
    """Those of them too long to be tagged, which give no concepts either."""

    @property
    def skipped(self) -> Counter[str]:
        return Counter(reason for _, reason in self.skips.elements())


class Extractor:
    def __init__(self, vocabulary: Vocabulary, mining: Mining) -> None:
        self._mining, self._folder = mining, shipped.folder(mining)
        self.analyze = Analyzer(self._folder)
        self.find_objects = ObjectMatcher(vocabulary, self.analyze.lemmatizer)

    @cached_property
    def find_concepts(self) -> ConceptFinder:
        vectors = TermVectors.load(self._folder, self.analyze.lemmatizer)
        return ConceptFinder(ConceptSpace.load(self._folder), vectors, self._mining)

    def __call__(self, documents: Mapping[int, Document], with_concepts: bool = True) -> Extraction:
        """`documents` are keyed by offset, which becomes part of each sentence's position."""
        result = Extraction()
        positions, texts = [], []
        for offset, document in documents.items():
            for number, text in enumerate(sentences_of(document.text)):
                if len(text) > MAX_SENTENCE_CHARS:
                    result.skips[offset, LONG_SENTENCE] += 1
                    result.unread += 1
                else:
                    positions.append((offset, number))
                    texts.append(text)
        result.sentences = len(texts)

        sentences = self.analyze(texts)
        all_mentions = list(map(self.find_objects, sentences))
        concepts = iter(self.find_concepts(sentences, all_mentions) if with_concepts else ())
        for position, sentence, mentions in zip(positions, sentences, all_mentions, strict=True):
            result.tokens += len(sentence.words)
            objects = list(dict.fromkeys([mention.object for mention in mentions]))
            if with_concepts:
                found = SentenceConcepts(sentence.text, next(concepts), objects)
                result.concepts.setdefault(position[0], []).append(found)
            if max(map(len, sentence.words)) > MAX_WORD_CHARS:
                result.skips[position[0], LONG_WORD] += 1
            if len(sentence.words) > MAX_SENTENCE_TOKENS:
                result.skips[position[0], LONG_SENTENCE] += 1
            elif len(objects) > MAX_SENTENCE_OBJECTS:
                result.skips[position[0], TOO_MANY_OBJECTS] += 1
            elif len(objects) == 1:
                result.candidates.append(Candidate(position, mentions[:1]))
            elif objects:
                document_id = documents[position[0]].id
                result.candidates.append(
                    Candidate(position, mentions, document_id, sentence.text, sentence.words, sentence.tags)
                )
        return result
