"""Runs the chosen parser, links its concepts to the concept space, and spells them as chosen."""

from collections.abc import Callable, Iterable, Sequence

from nearkb.models.concepts.full import full_concepts
from nearkb.models.concepts.graph import ParseGraph
from nearkb.models.concepts.linking import Linker
from nearkb.models.concepts.paper import bigram_concepts, naive_concepts
from nearkb.models.similarity.space import ConceptSpace
from nearkb.models.similarity.vectors import TermVectors
from nearkb.models.text.analyzer import Sentence
from nearkb.schemas.events import Concept
from nearkb.schemas.messages import Mention
from nearkb.schemas.settings import Mining


class ConceptFinder:
    def __init__(self, space: ConceptSpace, vectors: TermVectors, mining: Mining) -> None:
        graph = ParseGraph(space.concepts)
        parsers: dict[str, Callable[[Sentence, Sequence[Mention]], Iterable[Concept]]] = {
            "full": lambda sentence, mentions: full_concepts(sentence, mentions, graph),
            "bigram": lambda sentence, _: bigram_concepts(sentence, graph),
            "naive": lambda sentence, _: naive_concepts(sentence),
        }
        self._parse = parsers[mining.concept_parser]
        self._stems = mining.concept_words == "lancaster"
        self._link = Linker(space, vectors)

    def __call__(self, sentences: Sequence[Sentence], mentions: Sequence[Sequence[Mention]]) -> list[list[Concept]]:
        found = list(map(distinct, map(self._parse, sentences, mentions)))
        self._link([concept for concepts in found for concept in concepts])
        if self._stems:
            for sentence, concepts in zip(sentences, found, strict=True):
                spell_as_the_paper(sentence, concepts)
        return found


def distinct(concepts: Iterable[Concept]) -> list[Concept]:
    """Without repeats, and without a single word that is already inside a longer concept."""
    concepts = list(concepts)
    if len(concepts) < 2:
        return concepts
    seen = set()
    inside = set(" ".join([concept.text for concept in concepts if " " in concept.text]).split(" "))
    kept = []
    for concept in concepts:
        key = f"not:{concept.text}" if concept.negated else concept.text
        if concept.text not in inside and key not in seen:
            seen.add(key)
            kept.append(concept)
    return kept


def spell_as_the_paper(sentence: Sentence, concepts: Iterable[Concept]) -> None:
    """Verbs become Lancaster stems, and nouns stay as they were written."""
    from nltk.stem.lancaster import LancasterStemmer

    stem = LancasterStemmer().stem
    for concept in concepts:
        tokens = zip(sentence.lemmas, sentence.words, sentence.starts, strict=True)
        written = {lemma: word for lemma, word, start in tokens if concept.start <= start < concept.end}
        first, *others = concept.text.split(" ")
        first = stem(first) if concept.kind == "event" else written.get(first, first)
        concept.text = " ".join([first, *(written.get(lemma, lemma) for lemma in others)])
