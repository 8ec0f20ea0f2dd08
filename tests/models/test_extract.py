import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from nearkb.models.analysis import Analyser
from nearkb.models.common import shipped
from nearkb.models.extract import Extractor
from nearkb.models.loading import load_vectors
from nearkb.models.objects.vocabulary import Vocabulary
from nearkb.models.text import tokens
from nearkb.models.text.splitting import split_chunk
from nearkb.models.text.tagger import Tagger, TaggerInputs
from nearkb.models.text.tagger_network import TaggerNetwork
from nearkb.schemas.documents import Document
from nearkb.schemas.settings import Mining
from tests.harness.totals import THINGS


def analysed(extractor, text):
    return extractor({0: Document(text)}).concepts.get(0, [])


def objects(extractor, text):
    return [name for sentence in analysed(extractor, text) for name in sentence.objects]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They book a table.", ["table"]),
        ("The book is on the coffee table.", ["book", "coffee table"]),
        ("She opened the kitchen door.", ["kitchen", "door"]),
        ("Orange juice, a leather bag and a toy truck.", ["orange juice", "bag", "truck"]),
        ("Knives and forks lay on the shelves.", ["knife", "fork", "shelf"]),
        ("Mr. Stone and Rose sat in an arm-chair.", ["armchair"]),
        ("The TV is beside the fridge.", ["television", "refrigerator"]),
        ("I left my iPhone on the air fryer.", ["iphone", "air fryer"]),
        ("He cleared the shelf,--cups and all.", ["shelf", "cup"]),
        ("THE CUP IS ON THE TABLE.", ["cup", "table"]),
        ("“The cup’s on the ta\u00adble,” she said.", ["cup", "table"]),
        ("The \x1b[1mcup\x1b[0m fell.", ["cup"]),
        ("Forklift is next to the pallet.", ["forklift", "pallet"]),
        ("Rose is on the sofa.", ["sofa"]),
        ("The Laptop Is On The Desk", ["laptop", "desk"]),
        ("The cup is on the table 😀", ["cup", "table"]),
        ("The **stapler** is on the _desk_.", ["stapler", "desk"]),
        ("He came on board, and saw no sign of a rope for ten yards.", ["rope"]),
        ("The sign is by the board in the yard.", ["sign", "board", "yard"]),
        ("Rose said that the aeroplanes and the harbour were mine.", ["airplane", "harbor"]),
        ("I sold the car yesterday and rented a van online lol", ["car", "van"]),
        ("Justice is a matter of opinion.", []),
    ],
)
def test_only_nouns_that_name_things_are_objects(extractor, text, expected):
    assert objects(extractor, text) == expected


@given(st.lists(st.text(max_size=20) | st.sampled_from(["cup ", " on the table", ". ", "\n", "n't ", "--", "’s"])))
def test_spans_hold_their_words_in_any_text(extractor, parts):
    for sentence in extractor.annotate([s.text for s in analysed(extractor, "".join(parts))]):
        spans = [sentence.text[start:end] for start, end in zip(sentence.starts, sentence.ends, strict=True)]
        assert "".join(spans) == sentence.text.replace(" ", "")


def test_capitals_change_no_object(extractor, example):
    assert objects(extractor, example.read_text().upper()) == objects(extractor, example.read_text().lower())


def test_a_document_is_analysed_the_same_in_any_batch(extractor, example):
    paragraphs = dict(enumerate(map(Document, example.read_text().split("\n\n") * 3)))
    alone = [c for number, document in paragraphs.items() for c in extractor({number: document}).all_candidates]
    assert extractor(paragraphs).all_candidates == alone


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a cup on a table and " * 50_000, "long_sentence"),
        ("a cup, " * 100 + "and a table.", "long_sentence"),
        ("cup,plate,fork," * 9, "long_word"),
        ("I saw a " + ", a ".join([*THINGS, "pen", "hat", "bed", "car", "dog"]), "too_many_objects"),
    ],
    ids=["megabyte", "many tokens", "long word", "many objects"],
)
def test_a_sentence_past_a_limit_is_counted_and_its_neighbours_are_kept(extractor, text, reason):
    extraction = extractor({0: Document(f"{text}\n\nThe cup is on the table.")})
    assert extraction.skipped == {reason: 1}
    assert [candidate.text for candidate in extraction.all_candidates] == ["The cup is on the table."]


def test_a_chunk_is_split_the_same_whatever_else_is_new_in_its_batch():
    def lengths(*others):
        found = tokens.Tokenizer()(["''Twas", *others])
        return (found.ends - found.starts)[: found.is_separator.argmax()].tolist()

    assert lengths(*(f"word{number}'" for number in range(200))) == lengths()


@pytest.mark.parametrize(
    "chunk",
    ["cannot", "Mr.", "(cups),", "10km", "US$5", '"don\'t!"', "a.m.", "www.example.org/a", "well-to-do", "it's"],
)
def test_tokens_and_their_features_are_those_that_taggers_were_trained_on(chunk, example):
    text = f"{chunk} Café CAFÉ X root 1234567 {' '.join(example.read_text().split())}"
    found, expected = tokens.Tokenizer()([text]), spacy.blank("en")(text)
    assert found.words.spelled[:-1].tolist() == [token.lower_ for token in expected]
    assert found.starts[:-1].tolist() == [token.idx for token in expected]
    assert (found.features[found.forms[:-1]] == expected.to_array(["NORM", "PREFIX", "SUFFIX", "SHAPE"])).all()


@given(st.text("aB1'\".,-—(:/@$😀é", min_size=1, max_size=12))
def test_a_chunks_tokens_spell_it(chunk):
    texts = [text for text, _ in split_chunk(chunk)]
    assert all(texts)
    assert "".join(texts) == chunk


def test_tagging_in_bytes_gives_nearly_the_tags_that_torch_gives_in_any_batch(extractor, example):
    sentences = [sentence.text for sentence in analysed(extractor, example.read_text())]
    found, tagger = tokens.Tokenizer()(sentences * 5), Tagger(shipped.FOLDER / shipped.TAGGER)
    network = TaggerNetwork()
    network.load_state_dict(load_file(shipped.FOLDER / shipped.TAGGER))
    expected = network(*map(torch.from_numpy, TaggerInputs.of(found))).argmax(dim=1).numpy()
    assert (tagger.tag(found) == expected)[~found.is_separator].mean() > 0.99
    alone = [tag for text in sentences for tag in tagger.tag(tokens.Tokenizer()([text]))[:-1]]
    assert tagger.tag(found)[~found.is_separator].tolist() == alone * 5


def test_the_tokenizer_forgets_words_without_changing_its_answers(monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_REMEMBERED_CHUNKS", 50)
    tokenizer = tokens.Tokenizer()
    before = tokenizer(["It isn't here."])
    tokenizer([f"word{number}" for number in range(100)])
    after = tokenizer(["It isn't here."])
    assert (after.features[after.forms] == before.features[before.forms]).all()
    assert len(tokenizer._places) < 10


def test_a_name_is_found_when_one_of_its_words_is_written_as_two():
    extractor = Extractor(
        Vocabulary({"takeaway box": "takeaway box", "table": "table"}), load_vectors(Mining()), Mining()
    )
    assert objects(extractor, "I left the take away box on the table.") == ["takeaway box", "table"]


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("The keys arent in the drawer.", "The keys aren't in the drawer."),
        ("The mug is in the box w/the spoon.", "The mug is in the box with the spoon."),
        ("•Mug on desk", "Mug on desk"),
        ("-mug on desk", "mug on desk"),
        ("The mug is in the sink&the cup is on the table.", "The mug is in the sink & the cup is on the table."),
        ("The cup is on shelf#4.", "The cup is on shelf #4."),
        ("Move the cup: kitchen -> shelf", "Move the cup: kitchen → shelf"),
        ("The toys're in the box.", "The toys are in the box."),
        ("Put 8 oz. cheese in the fridge.", "Put 8 oz cheese in the fridge."),
    ],
)
def test_hasty_typing_reads_as_tidy_text_does(analyser, typed, tidy):
    def reading(text):
        (sentence,) = analyser.analyse(text).sentences
        return sentence.objects, [pair.confidence > 0.5 for pair in sentence.pairs]

    assert reading(typed) == reading(tidy)
    assert reading(typed)[1]


@pytest.fixture(scope="module")
def analyser():
    return Analyser()
