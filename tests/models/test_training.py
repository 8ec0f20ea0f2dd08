"""The real recipes, on small data and with small untrained teachers."""

import sys
from pathlib import Path
from random import Random

import pytest
import spacy
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast

from nearkb.models import shipped
from nearkb.models.text.analyzer import Analyzer
from nearkb.models.text.tags import letters
from nearkb.models.training import contrast, recipes, student, tagger
from nearkb.models.training.questions import unlabelled_questions
from nearkb.models.training.wordnet import WordNet


@pytest.fixture
def data(tmp_path, example, monkeypatch):
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "story.txt").write_text(example.read_text())
    (tmp_path / "locatednear").mkdir()
    rows = list(contrast.sentences(3, Random(0)))[:1100]
    lines = (f"{n}\t{row.text}\t{row.a}\t{row.b}\t{row.near:d}\n" for n, row in enumerate(rows))
    (tmp_path / "locatednear" / "label5000.txt").write_text("".join(lines))
    monkeypatch.setattr(WordNet, "example_sentences", lambda self: [])
    return tmp_path


def test_the_shipped_word_lists_are_what_wordnet_gives(nearkb, need, tmp_path):
    wordnet = need("wordnet-base", Path("/usr/share/wordnet"), Path(sys.prefix, "tools/usr/share/wordnet"))
    nearkb("train", "lemmas", "objects", "--data", tmp_path, "--wordnet", wordnet, "--out", tmp_path)
    for name in (shipped.LEMMAS, shipped.OBJECTS):
        assert (tmp_path / name).read_bytes() == (shipped.FOLDER / name).read_bytes()


def test_the_tagger_learns_its_teachers_tags(nearkb, data, monkeypatch):
    teacher = spacy.blank("en")
    teacher.add_pipe("attribute_ruler", name="tags").add([[{"LOWER": "the"}]], {"TAG": "UH"})
    teacher.to_disk(data / "teacher")
    monkeypatch.setattr(tagger, "_EPOCHS", 30)
    nearkb("train", "tagger", "--data", data, "--tagger-teacher", data / "teacher", "--out", data / "out")
    assert Analyzer(data / "out")(["on the table"])[0].tags == letters("XX", "UH", "XX")


def test_the_classifier_is_rebuilt_the_same_from_the_same_seed(nearkb, data, monkeypatch):
    words = Tokenizer(models.WordLevel({"[PAD]": 0, "[UNK]": 1, "not": 2, "on": 3}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(data / "nli")
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    config = BertConfig(
        vocab_size=4, id2label={0: "entailment", 1: "other"}, label2id={"entailment": 0, "other": 1}, **shape
    )
    BertForSequenceClassification(config).save_pretrained(data / "nli")
    for module, name, value in [
        (recipes, "_TEACHER_FILLINGS", 1),
        (recipes, "_STUDENT_FILLINGS", 1),
        (student, "WIDTH", 16),
    ]:
        monkeypatch.setattr(module, name, value)

    line = "The cup is on the table.\tcup\ttable"
    answers = []
    for out in (data / "first", data / "second"):
        nearkb("train", "classifier", "--data", data, "--teacher", data / "nli", "--out", out, "--device", "cpu")
        answers.append(nearkb("classify", "--model", out, stdin=line).stdout)
    assert answers[0] == answers[1] != nearkb("classify", stdin=line).stdout
    nearkb("mine", "-", "--kb", data / "kb", "--model", data / "first", stdin="A cup.")
    assert "--mix-models" in nearkb("mine", "-", "--kb", data / "kb", stdin="A cup.", fails=True).stderr


def test_held_out_sentences_stay_out_of_the_unlabelled_text(extractor):
    sentences = ["He left; the cup was on the table.", "A dog lay on a rug."]
    kept = unlabelled_questions(extractor, sentences, ["The cup was on the table;"], Random(0))
    assert [question.words[1] for question in kept] == ["dog"]
