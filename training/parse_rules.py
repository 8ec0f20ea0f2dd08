"""Reads relations off a dependency parse. It labels text for the classifier, and is the classifier's baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Token

from nearkb.models.relation.protocol import Question
from nearkb.models.text.names import word_set
from nearkb.models.text.pipelines import load_pipeline
from nearkb.schemas.relations import RELATIONS, SWAPPED, UNSTATED, placing_number
from nearkb.training import compounds, written_knowledge

_ON, _IN, _UNDER, _PART, _BESIDE = map(placing_number, RELATIONS)
_PREPOSITIONS = {
    **dict.fromkeys(word_set("on onto upon atop"), _ON),
    **dict.fromkeys(word_set("in into inside within"), _IN),
    **dict.fromkeys(word_set("under underneath beneath below"), _UNDER),
    **dict.fromkeys(word_set("above over"), SWAPPED[_UNDER]),
    **dict.fromkeys(word_set("beside behind near by against alongside between outside opposite"), _BESIDE),
}
_SIDES = word_set("front left right side foot")
_REGIONS = word_set("top edge end corner middle center centre back bottom surface rear part depth piece") | _SIDES
_AMOUNTS = word_set(
    "pile stack pair couple bunch group lot row set piece slice heap number herd flock some one most all"
)
_TAKING = word_set(
    "take pick grab get lift remove pull draw snatch fetch retrieve fall drop roll hang slide jump rise pour knock"
)
_NOT_PLACING = word_set("spend depend rely look gaze stare focus think decide feed believe invest fix turn")
_COVERING = word_set("cover top strew litter pile load heap")
_HOLDING = word_set("fill stuff pack contain")
_DOUBTING = word_set("if whether would could might unless should")
_SUBJECTS, _PRONOUNS = ("nsubj", "nsubjpass"), word_set("it them they")

_Triple = tuple[Token, int, Token]


class ParseRules:
    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline)
        placements, written = written_knowledge.placements(), compounds.written()
        surfaces = Counter(_head(name) for each in placements for name in each.on)
        insides = Counter(_head(name) for each in placements for name in (*each.inside, *each.places))
        self._hollow = {name for name, count in insides.items() if count > surfaces[name]}
        self._surfaces = surfaces.keys() - self._hollow
        self._places = {modifier for modifier, _ in written["in"]} - {modifier for modifier, _ in written["part_of"]}
        self._parts = {head for _, head in written["part_of"]} | {_head(e.thing) for e in placements if e.wholes}

    def __call__(self, questions: Sequence[Question]) -> Iterator[list[int]]:
        """For each question, a placing for each pair."""
        docs = (Doc(self._nlp.vocab, words=list(question.words)) for question in questions)
        for question, doc in zip(questions, self._nlp.pipe(docs, batch_size=256), strict=True):
            things, found = {token for pair in question.pairs for token in pair}, {}
            for figure, placing, ground in self._triples(doc, things):
                found[figure.i, ground.i], found[ground.i, figure.i] = placing, SWAPPED[placing]
            yield [found.get(pair, UNSTATED) for pair in question.pairs]

    def _triples(self, doc: Doc, things: set[int]) -> Iterator[_Triple]:
        for token in doc:
            if token.i in things and token.i + 1 in things:
                yield doc[token.i + 1], _IN if token.lemma_ in self._places else _PART, token
            elif token.dep_ == "poss" and token.head.lemma_ in self._parts:
                yield token.head, _PART, token
            elif token.dep_ == "pobj" and token.head.dep_ != "agent" and not _is_doubted(token):
                for figure, placing, ground in self._by_preposition(token.head, token, things):
                    for each in _meant(figure, things):
                        yield from ((each, placing, other) for other in _meant(ground, things, but=each))
            elif token.dep_ == "dobj" and token.head.lemma_ in ("contain", "hold") and not _is_doubted(token):
                for holder in _subjects(token.head):
                    if holder.lemma_ in self._hollow or holder.lemma_ in self._surfaces:
                        yield from ((each, self._usual(holder), holder) for each in _meant(token, things))

    def _by_preposition(self, preposition: Token, ground: Token, things: set[int]) -> Iterator[_Triple]:
        word, anchor = preposition.text, preposition.head
        if anchor.text in ("next", "close", "adjacent", "out", "off", "inside") and anchor.dep_ != "ROOT":
            word, anchor = anchor.text if anchor.text in ("out", "off", "inside") else "beside", anchor.head
        placing = _PREPOSITIONS.get(word)
        if ground.lemma_ in _REGIONS and (whole := _after_of(ground)):
            placing, ground = _BESIDE if ground.lemma_ in _SIDES else placing, whole
        if word in ("from", "off", "out") and anchor.lemma_ in _TAKING:
            placing = {"off": _ON, "out": _IN}.get(word) or self._usual(ground)

        if placing and anchor.lemma_ not in _NOT_PLACING:
            yield from ((figure, placing, ground) for figure in _figures(anchor, things))
        elif word == "of" and anchor.lemma_ in self._parts and any(each.dep_ == "det" for each in ground.children):
            yield anchor, _PART, ground
        elif word == "of" and anchor.lemma_ in self._hollow and not any(e.dep_ == "det" for e in ground.children):
            yield ground, _IN, anchor
        elif word in ("with", "of", "in") and anchor.lemma_ in _COVERING | _HOLDING | {"full"}:
            placing = _ON if anchor.lemma_ in _COVERING else _IN
            yield from ((ground, placing, holder) for holder in _figures(anchor, things))

    def _usual(self, ground: Token) -> int:
        return _IN if ground.lemma_ in self._hollow else _ON


def _figures(anchor: Token, things: set[int]) -> list[Token]:
    """What a phrase places, given the word that it hangs on."""
    if anchor.pos_ in ("NOUN", "PROPN", "PRON", "NUM"):
        return [anchor]
    if objects := [child for child in anchor.children if child.dep_ in ("dobj", "attr")]:
        return objects
    if anchor.pos_ in ("VERB", "AUX") or anchor.dep_ in ("amod", "ROOT"):
        return _subjects(anchor)
    return _figures(anchor.head, things)


def _subjects(verb: Token) -> list[Token]:
    subjects = [child for child in verb.children if child.dep_ in _SUBJECTS]
    if verb.dep_ in ("acl", "amod") or (verb.dep_ == "relcl" and (verb.tag_ == "VBN" or _has_relative(verb))):
        return [verb.head]
    if subjects or verb.dep_ == "ROOT":
        return subjects
    return _subjects(verb.head) if verb.head.pos_ in ("VERB", "AUX") else [verb.head]


def _has_relative(verb: Token) -> bool:
    return not any(child.dep_ == "dobj" and child.tag_ != "WDT" for child in verb.children)


def _meant(noun: Token, things: set[int], but: Token | None = None) -> list[Token]:
    """The things behind a pronoun, an amount or a list."""
    if noun.text in _PRONOUNS:
        earlier = [noun.doc[at] for at in sorted(things) if at < noun.i and (but is None or at != but.i)]
        earlier = [each for each in earlier if (each.tag_ == "NNS") == (noun.text != "it")]
        return [each for each in earlier if each.dep_ != "pobj"][-1:] or earlier[-1:]
    if noun.tag_ == "WDT" and (clause := next((each for each in noun.ancestors if each.dep_ == "relcl"), None)):
        return [clause.head]
    nouns = [noun, *noun.conjuncts]
    return [inner if each.lemma_ in _AMOUNTS and (inner := _after_of(each)) else each for each in nouns]


def _after_of(noun: Token) -> Token | None:
    return next((each for of in noun.rights if of.text == "of" for each in of.rights if each.dep_ == "pobj"), None)


def _is_doubted(token: Token) -> bool:
    """Whether its clause is negated, supposed or asked."""
    verb = next((each for each in token.ancestors if each.pos_ in ("VERB", "AUX")), token)
    marks = [*verb.children, *(each for child in verb.children for each in child.lefts)]
    return token.doc[-1].text == "?" or any(e.dep_ == "neg" or e.text == "no" or e.text in _DOUBTING for e in marks)


def _head(name: str) -> str:
    return name.rpartition(" ")[2]
