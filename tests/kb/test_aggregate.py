from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from nearkb.kb.aggregate import aggregate
from nearkb.kb.duplicates import counted_by_format_1, unapplied
from nearkb.kb.manifest import admit, read_manifest
from nearkb.kb.rows import EVIDENCE, MANIFEST, OBJECTS, OLD_DOCUMENTS, PAIRS, SIZE, Manifest, Size, read_size
from nearkb.kb.totals import Totals, near_score, where_score
from nearkb.models.loading import model_ids
from nearkb.schemas.documents import Document
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.events import pair_names
from nearkb.schemas.limits import MAX_EVIDENCE_CHARS
from nearkb.schemas.messages import Batch, ModelIds, Piece, ScoredPair, ScoredSentence, Stamp
from nearkb.schemas.relations import placing_number
from nearkb.schemas.settings import Mining
from tests.harness.memory import MemoryStore

MODELS = ModelIds("t", "v", "c")
ON, HOLDS = placing_number("on"), placing_number("in", 1)


def sentence(confidence, key="cup|table", text=None, placing=0, prior=0.5, is_alike=False):
    """A new one, unless it is given a text."""
    identity = xxh3_128_digest(f"{key} {confidence} {placing} {text or uuid4()}".encode())
    pairs = [ScoredPair(key, confidence, 50, (0, 3), (4, 9), placing, round(prior * 10**6), is_alike)]
    return ScoredSentence(identity, list(pair_names(key)), pairs, text or "cup table")


def piece(sentences, position=(0, 0)):
    return Piece(position, "doc", b"", (), Stamp("", 0, 0), sentences)


class Memory(MemoryStore):
    def add(self, sentences, **settings):
        update = aggregate(self, [piece(sentences)], Mining(count_repeats=True, **settings))
        self.write(update.rows)
        return update


sentences = st.builds(
    sentence, st.sampled_from([0, 5000, 5001, 9000]), st.sampled_from(["a|b", "a|c"]), st.sampled_from("vwxyz")
).map(lambda each: replace(each, pairs=[replace(each.pairs[0], placing=ord(each.text) % 3)]))


def test_totals_follow_the_papers_definitions():
    stored = Memory()
    stored.add([sentence(9000), sentence(5000)])
    stored.add([sentence(1000), sentence(7000)])
    totals = PAIRS.read(stored, ["cup|table"])["cup|table"]
    assert (totals.f0, totals.f1, totals.f2, totals.f3, totals.f4) == (4, 2.2, 0.55, 2, 0.5)
    assert OBJECTS.read(stored, ["cup", "table"]) == {"cup": 4, "table": 4}


@given(st.lists(sentences, min_size=1), st.randoms())
def test_order_and_batching_change_no_row(all_sentences, random):
    at_once, one_by_one = Memory(), Memory()
    at_once.add(all_sentences)
    for each in random.sample(all_sentences, len(all_sentences)):
        one_by_one.add([each])
    assert one_by_one.scan(PAIRS) == at_once.scan(PAIRS)
    for stored in (one_by_one, at_once):
        stored.write(dict.fromkeys([SIZE.key(""), *(PAIRS.key(key) for key, _ in stored.scan(PAIRS))]))
    assert one_by_one == at_once


def test_a_fact_is_retracted_once_when_the_evidence_turns():
    stored = Memory()
    stored.add([sentence(9500)] * 3)
    assert read_size(stored) == Size(pairs=1, facts=1, version=1)
    assert stored.add([sentence(100)] * 9).changes.retracted == ["cup|table"]
    assert stored.add([sentence(100)]).changes.retracted == []
    assert read_size(stored) == Size(pairs=1, facts=0, version=3)


def test_relations_are_counted_only_where_the_sentence_puts_the_two_near():
    stored = Memory()
    stored.add([sentence(9000, placing=ON), sentence(9000, placing=HOLDS), sentence(4000, placing=HOLDS)])
    stored.add([sentence(9000, placing=HOLDS), sentence(9000)])
    counted = PAIRS.read(stored, ["cup|table"])["cup|table"].relations("cup", "table")
    assert [(each.subject, each.relation, each.sentences) for each in counted] == [("table", "in", 2), ("cup", "on", 1)]


@pytest.mark.parametrize(
    ("confidences", "read", "settings", "is_fact"),
    [
        ([9500], {}, {}, False),
        ([9500] * 3, {}, {}, True),
        ([9500] * 3, {"prior": 0.01, "placing": ON}, {}, False),
        ([9500] * 10, {"prior": 0.01, "placing": ON}, {}, True),
        ([9500] * 50 + [500] * 20, {"prior": 0.01}, {}, False),
        ([9500] * 3 + [500] * 5, {}, {}, False),
        ([9500] * 10, {"is_alike": True}, {}, False),
        ([9500] * 10, {"is_alike": True, "placing": ON}, {}, True),
        ([9500] * 3 + [500] * 50, {"prior": 0.01}, {"fact_threshold": 3}, True),
        ([9500] * 39, {}, {"fact_threshold": 40}, False),
    ],
)
def test_the_two_fact_rules(confidences, read, settings, is_fact):
    update = Memory().add([sentence(confidence, **read) for confidence in confidences], **settings)
    assert update.changes.pairs["cup|table"].is_fact is is_fact


def test_the_score_is_the_prior_moved_by_the_counts():
    agreed, denied = Totals(10, 95_000, 10), Totals(10, 5_000, 0)
    assert near_score(0.3, Totals(), 500, 20) == where_score(0.3, Totals(), 0, 500) == pytest.approx(0.3)
    assert (
        near_score(0.3, denied, 20, 20) < 0.3 < near_score(0.3, agreed, 9_000, 9_000) < near_score(0.3, agreed, 20, 20)
    )


def test_evidence_is_the_three_best_distinct_sentences_and_is_sent_only_when_it_changes():
    stored = Memory()
    stored.add([sentence(9000 - 1000 * rank, text=text) for rank, text in enumerate("aabcd")])
    assert [evidence.text for evidence in EVIDENCE.read(stored, ["cup|table"])["cup|table"]] == ["a", "b", "c"]
    assert not list(stored.add([sentence(100, text="e")]).evidence())
    assert not list(stored.add([sentence(9999, text="f")], evidence=False).evidence())


@given(st.lists(st.integers(0, 130), min_size=3, max_size=3), st.booleans())
def test_long_evidence_is_capped_and_keeps_both_spans(gaps, cup_first):
    first, second = ("cup", "table") if cup_first else ("table", "cup")
    text = f"{'word ' * gaps[0]}{first} {'word ' * gaps[1]}{second}{' word' * gaps[2]}"
    spans = [(text.index(name), text.index(name) + len(name)) for name in ("cup", "table")]
    scored = replace(sentence(1, text=text), pairs=[ScoredPair("cup|table", 1, 0, *spans)])
    (evidence,) = dict(Memory().add([scored]).evidence())["cup|table"]
    assert len(evidence.text) <= MAX_EVIDENCE_CHARS
    assert (evidence.text[slice(*evidence.a_span)], evidence.text[slice(*evidence.b_span)]) == ("cup", "table")


def test_a_document_that_format_1_counted_is_dropped_but_a_replayed_one_is_not():
    counted, edited = Document("x", key=b"k"), Document("y", key=b"k")
    stored = Memory(OLD_DOCUMENTS.rows({counted.fingerprint(): ("text:0", 5)}))
    arrivals = [(0, 5, counted), (1, 6, counted), (2, 7, edited), (3, 8, Document("x"))]
    assert counted_by_format_1(stored, "text:0", arrivals) == {1}


def test_replayed_sentences_are_recognised_however_they_are_batched():
    def batch(origin, *positions):
        return Batch(origin, MODELS, [piece([], position) for position in positions], 0.0)

    stored = Memory()
    stored.update(unapplied(stored, [batch("p0", (0, 0), (1, 0))])[1])
    fresh, _ = unapplied(stored, [batch("p0", (1, 0), (1, 1)), batch("p1", (0, 0)), batch("p0", (1, 1), (2, 0))])
    assert [each.position for each in fresh] == [(1, 1), (0, 0), (2, 0)]


def test_a_newer_format_is_refused():
    with pytest.raises(NearKBError, match="Upgrade"):
        read_manifest(Memory(MANIFEST.rows({"": Manifest(3, MODELS, None)})))


def test_newer_rules_are_let_in_with_one_warning(caplog):
    stored = Memory(admit(Memory(), [MODELS], Mining()))
    for _ in range(2):
        stored.update(admit(stored, [replace(MODELS, rules=7)], Mining()))
    assert caplog.text.count("rules:7") == 1


def test_a_kb_of_the_last_release_takes_todays_shipped_models_but_not_other_objects():
    released, today = ModelIds("fedf370ae1", "5cbb13d5dd", "00e45061f6"), model_ids(Mining())
    assert admit(Memory(admit(Memory(), [released], Mining())), [today], Mining())
    with pytest.raises(NearKBError, match="another vocabulary "):
        admit(Memory(admit(Memory(), [replace(released, vocabulary="own")], Mining())), [today], Mining())
