"""Trains the two networks that judge whether a noun is a physical thing."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nearkb.models.common.graphs import graph_beside
from nearkb.models.common.scans import Indexes, following
from nearkb.models.common.seed import SEED
from nearkb.models.objects.sense_network import SenseNetwork
from nearkb.models.objects.senses import THING_LOGIT, ClueReader, Clues
from nearkb.models.similarity.vectors import TermVectors
from nearkb.models.text.annotator import Annotator
from nearkb.models.text.tagged import Sentences
from nearkb.models.text.tags import COMMON_NOUNS, HYPHEN, letters
from nearkb.sources.tables import read_table
from nearkb.training.compounds import Compound
from nearkb.training.fitting import SMOOTHING, fit, save_weights
from nearkb.training.graphs import export_graph
from nearkb.training.placed import RELATION_SENTENCES
from nearkb.training.terse import plural
from nearkb.training.wordnet import PHYSICAL, WordNet

logger = logging.getLogger(__name__)

_WRITTEN = Path(__file__).with_name("sense_sentences.txt")
_SET_PHRASES = Path(__file__).with_name("set_phrases.txt")
_PLACING_FRAMES = [
    *(
        ("The", "is "),
        ("The", "is "),
        ("A", "is "),
        ("The", "was "),
        ("My", "is still "),
        ("A", ""),
        ("There is a", ""),
    ),
    *(("Put the", ""), ("She left the", ""), ("I found the", "")),
]
_PLACINGS = 30
_PHRASE_SENTENCES = 150
_MARKED = re.compile(r"([\[{])([^\]}]+)[\]}]")
_PHYSICAL_SUPERSENSES = {"artifact", "food", "animal", "plant", "object", "substance", "location"}
# The written sentences are few, and alone speak of software, business and sport.
_WRITTEN_WEIGHT, _PLAIN_WEIGHT, _CAPTION_WEIGHT = 4.0, 1.0, 0.4
_ALIKE_NOUNS, _FILLINGS = 60, 80
_LEAST_DOUBT = 12
_EPOCHS = 6
_BATCH_ROWS = 256
_FOLDS = 5


class Marked(NamedTuple):
    text: str
    labels: Mapping[int, bool]
    """Whether the noun that ends at each character is a thing."""
    others: bool | None
    """What any other noun of the vocabulary is, if that is known."""
    weight: float


def written_sentences() -> Iterator[Marked]:
    for path, weight in (_WRITTEN, _WRITTEN_WEIGHT), (RELATION_SENTENCES, _PLAIN_WEIGHT):
        for _, (line, *_) in read_table(path):
            marks = enumerate(_MARKED.finditer(line), 1)
            labels = {mark.end() - 2 * count: mark[1] == "[" for count, mark in marks}
            yield Marked(_MARKED.sub(r"\2", line), labels, None, weight)


def semcor_sentences(path: Path) -> Iterator[Marked]:
    """A noun that people gave no sense of its own is inside a set phrase, such as "on board"."""
    for _, (*_, text, nouns) in list(read_table(path))[1:]:
        ends = [word.end() for word in re.finditer(r"\S+", text)]
        spans = [noun.split(":") for noun in nouns.split("|") if noun.count(":") == 4]
        if spans:
            labels = {ends[int(end) - 1]: supersense in _PHYSICAL_SUPERSENSES for _, end, _, supersense, _ in spans}
            yield Marked(text, labels, False, 1.0)


def caption_sentences(captions: Iterable[str]) -> Iterator[Marked]:
    """What a photograph shows is physical."""
    return (Marked(text, {}, True, _CAPTION_WEIGHT) for text in captions)


def filled_sentences(
    sentences: Sentences, nouns: Sequence[str], wordnet: WordNet, vectors: TermVectors, random: Random
) -> Iterator[Marked]:
    """Puts each of `nouns` where a like noun stood that has only physical senses.

    The written sentences dwell on idioms. These teach that in any ordinary sentence, cake is cake.
    """
    synsets, nouns = wordnet.synsets("noun"), sorted(set(nouns))
    things = {n for n, own in wordnet.senses("noun").items() if all(synsets[s].category in PHYSICAL for s in own)}
    places: defaultdict[str, list[tuple[str, int, int, bool]]] = defaultdict(list)
    lemmas = sentences.lemmas.spelled.tolist()
    for token in np.flatnonzero(sentences.tagged(COMMON_NOUNS) & sentences.lemmas.among(frozenset(things))).tolist():
        text, is_plural = sentences.texts[sentences.numbers[token]], sentences.tags[token] == letters("NNS")
        places[lemmas[token]].append((text, sentences.starts[token], sentences.ends[token], is_plural))
    found = list(places)
    for noun, likeness in zip(nouns, vectors(nouns) @ vectors(found).T, strict=True):
        alike = [place for at in np.argsort(-likeness)[:_ALIKE_NOUNS] for place in places[found[at]][-_FILLINGS // 5 :]]
        for text, start, end, is_plural in random.sample(alike, min(len(alike), _FILLINGS)):
            word = plural(noun) if is_plural and not noun.endswith("s") else noun
            yield Marked(text[:start] + word + text[end:], {start + len(word): True}, None, _CAPTION_WEIGHT)


def placing_sentences(nouns: Sequence[str], others: Sequence[str], random: Random) -> Iterator[Marked]:
    """The plainest statements of where a thing is. Losing a thing from one of these is the worst mistake."""
    nouns = sorted(set(nouns))
    for noun in nouns * _PLACINGS:
        first, second = random.sample([noun, random.choice(random.choice([nouns, others]))], 2)
        opening, verb = random.choice(_PLACING_FRAMES)
        preposition = random.choice(["in", "on", "in", "on", "under", "by", "beside", "next to", "near", "behind"])
        yield Marked(f"{opening} {first} {verb}{preposition} the {second}.", {}, True, _PLAIN_WEIGHT)


def phrase_sentences(texts: Iterable[str]) -> Iterator[Marked]:
    """Real sentences with a set phrase."""
    lines = (re.sub(r"\{(.+)\}", r"(?P<noun>\1)", line) for _, (line,) in read_table(_SET_PHRASES))
    patterns = [re.compile(rf"\b{line}\b", re.IGNORECASE) for line in lines]
    any_noun = re.compile("|".join(re.findall(r"\{(.+)\}", _SET_PHRASES.read_text("utf-8"))))
    likely = list(filter(any_noun.search, texts))
    for pattern in patterns:
        for found in islice(filter(None, map(pattern.search, likely)), _PHRASE_SENTENCES):
            yield Marked(found.string, {found.end("noun"): False}, None, _PLAIN_WEIGHT)


def doubted_nouns() -> list[str]:
    """Those that the written sentences use in another sense."""
    return re.findall(r"\{(\w+)\}", _WRITTEN.read_text("utf-8").lower())


def train_heads(
    marked: Sequence[Marked], objects: Mapping[str, str], annotate: Annotator, vectors: TermVectors, path: Path
) -> None:
    sentences = annotate([each.text for each in marked])
    nouns, labels, weights = _labelled_nouns(sentences, marked, objects)
    lemmas = sentences.lemmas[nouns].spelled.tolist()
    doubts: Counter[str] = Counter()
    for lemma, label, weight in zip(lemmas, labels, weights, strict=True):
        doubts[lemma] += weight * (not label)
    ambiguous = {lemma for lemma, weight in doubts.items() if weight >= _LEAST_DOUBT}
    chosen = np.array([lemma in ambiguous for lemma in lemmas])
    clues = ClueReader(vectors).of_heads(sentences, nouns[chosen])
    labels, weights = labels[chosen], weights[chosen]
    groups = sentences.numbers[nouns[chosen]]
    _report("written sentences", clues, labels, weights, groups, weights == _WRITTEN_WEIGHT, _EPOCHS, THING_LOGIT)
    _save(_fitted(clues, labels, weights, epochs=_EPOCHS), clues, path, {"ambiguous": "\n".join(sorted(ambiguous))})


def train_modifiers(compounds: Sequence[Compound], annotate: Annotator, vectors: TermVectors, path: Path) -> None:
    sentences = annotate([f"the {each.modifier} {each.head}" for each in compounds])
    clues = ClueReader(vectors).of_modifiers(sentences, sentences.firsts + 1, sentences.separators - 1)
    labels = np.array([each.is_present for each in compounds])
    weights = np.array([each.weight for each in compounds])
    _report("written compounds", clues, labels, weights, np.arange(len(labels)), weights == 1, 12, 0.0)
    _save(_fitted(clues, labels, weights, epochs=12), clues, path, None)


def _labelled_nouns(
    sentences: Sentences, marked: Sequence[Marked], objects: Mapping[str, str]
) -> tuple[Indexes, np.ndarray, np.ndarray]:
    is_head = sentences.tagged(COMMON_NOUNS) & ~following(sentences.tagged(COMMON_NOUNS + HYPHEN))
    is_known = sentences.lemmas.among(names := frozenset(objects)) | sentences.words.among(names)
    rows = []
    for token in np.flatnonzero(is_head & is_known).tolist():
        sentence = marked[sentences.numbers[token]]
        if (label := sentence.labels.get(sentences.ends[token], sentence.others)) is not None:
            rows.append((token, label, sentence.weight))
    nouns, labels, weights = map(np.array, zip(*rows, strict=True))
    return nouns, labels, weights


def _fitted(clues: Clues, labels: np.ndarray, weights: np.ndarray, epochs: int) -> SenseNetwork:
    torch.manual_seed(SEED)
    network = SenseNetwork(clues.vectors.shape[1], dropout=0.25)
    vectors, features = map(torch.from_numpy, clues)
    targets, weighting = torch.tensor(abs(labels - SMOOTHING)).float(), torch.tensor(weights).float()

    def loss_of(rows: Tensor) -> Tensor:
        logits = network(vectors[rows], features[rows])
        return nn.functional.binary_cross_entropy_with_logits(logits, targets[rows], weighting[rows])

    fit(network, torch.randperm(len(labels)).split(_BATCH_ROWS), loss_of, epochs, rate=4e-3, is_quiet=True)
    return network


def _report(
    name: str,
    clues: Clues,
    labels: np.ndarray,
    weights: np.ndarray,
    groups: Indexes,
    scored: np.ndarray,
    epochs: int,
    threshold: float,
) -> None:
    """Logs how a network does on a fold that it has not seen."""
    held_out = np.array([Random(group).randrange(_FOLDS) == 0 for group in groups.tolist()])
    network = _fitted(Clues(*(each[~held_out] for each in clues)), labels[~held_out], weights[~held_out], epochs)
    said, truth = (
        (network(*map(torch.from_numpy, clues)) > threshold).numpy()[held_out & scored],
        labels[held_out & scored],
    )
    figures = (said == truth).mean(), max(truth.mean(), 1 - truth.mean()), said[truth].mean(), len(truth)
    logger.info("%s: accuracy %.3f, against %.3f by one answer; %.3f of things kept; %d held out", name, *figures)


def _save(network: SenseNetwork, clues: Clues, path: Path, metadata: dict[str, str] | None) -> None:
    save_weights(network, path, metadata)
    export_graph(network, [torch.from_numpy(each[:7]) for each in clues], (1, 1), graph_beside(path))
