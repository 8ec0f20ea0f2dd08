"""The real recipes, on small data and with small untrained teachers."""

import filecmp
import json
import lzma
from random import Random

import pytest
import spacy
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast

from nearkb.models.common import shipped
from nearkb.models.relation.encoder import Encoder
from nearkb.models.relation.on_torch import TorchClassifier
from nearkb.models.relation.protocol import confidences
from nearkb.models.text.annotator import Annotator
from nearkb.models.text.tags import letters
from nearkb.schemas.errors import NearKBError
from nearkb.training import (
    contrast,
    placed,
    prior,
    recipes,
    relation_lessons,
    relations_recipe,
    senses,
    student,
    tagger,
)
from nearkb.training.labelled import LabelledSentence, read_labelled
from nearkb.training.lessons import labelled_questions, unlabelled_questions
from nearkb.training.wordnet import WordNet
from tests.harness.totals import distinct

LINE = "The cup is on the table.\tcup\ttable"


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


def test_the_shipped_word_lists_are_what_their_sources_give(nearkb, wordnet, tmp_path):
    nearkb("train", "lemmas", "spellings", "objects", "--wordnet", wordnet, "--out", tmp_path)
    for name in (shipped.LEMMAS, shipped.SPELLINGS, shipped.OBJECTS):
        assert filecmp.cmp(tmp_path / name, shipped.FOLDER / name, shallow=False)


def test_the_tagger_learns_its_teachers_tags(nearkb, data, monkeypatch):
    teacher = spacy.blank("en")
    teacher.add_pipe("attribute_ruler", name="tags").add([[{"LOWER": "the"}]], {"TAG": "UH"})
    teacher.to_disk(data / "teacher")
    (data / "text/en_ewt-ud-train.conllu").write_text("1\tthe\t_\t_\tUH\n2\tend\t_\t_\tXX\n")
    monkeypatch.setattr(tagger, "_EPOCHS", 30)
    nearkb("train", "tagger", "--data", data, "--pipeline", data / "teacher", "--out", data / "out")
    assert Annotator(data / "out")(["on the table"]).tags == letters("XX", "UH", "XX") + " "


@pytest.fixture
def nli(data):
    words = Tokenizer(models.WordLevel({"[PAD]": 0, "[UNK]": 1, "not": 2, "on": 3}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(data / "nli")
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    config = BertConfig(
        vocab_size=4, id2label={0: "entailment", 1: "other"}, label2id={"entailment": 0, "other": 1}, **shape
    )
    BertForSequenceClassification(config).save_pretrained(data / "nli")
    return data / "nli"


def test_the_classifier_is_rebuilt_the_same_from_the_same_seed(nearkb, data, nli, monkeypatch):
    for module, name, value in [
        (recipes, "_TEACHER_FILLINGS", 1),
        (recipes, "_STUDENT_FILLINGS", 1),
        (student, "WIDTH", 32),
    ]:
        monkeypatch.setattr(module, name, value)

    answers = []
    for out in (data / "first", data / "second"):
        nearkb("train", "classifier", "--data", data, "--teacher", nli, "--out", out, "--device", "cpu")
        answers.append(nearkb("classify", "--model", out, stdin=LINE).stdout)
    assert answers[0] == answers[1] != nearkb("classify", stdin=LINE).stdout
    nearkb("mine", "-", "--kb", data / "kb", "--model", data / "first", stdin="A cup.")
    assert "--mix-models" in nearkb("mine", "-", "--kb", data / "kb", stdin="A cup.", fails=True).stderr


def test_held_out_sentences_stay_out_of_the_unlabelled_text(extractor):
    sentences = ["He left; the cup was on the table.", "A dog lay on a rug."]
    kept = unlabelled_questions(extractor, sentences, ["The cup was on the table;"], Random(0))
    assert [question.words[1] for question in kept] == ["dog"]


def test_a_saved_encoder_answers_as_it_did_and_drives_mining(nearkb, data, nli, extractor):
    questions = [question for question, _ in labelled_questions(extractor, contrast.sentences(1, Random(0)))][:50]
    encoder = Encoder.pretrained(str(nli), "cpu")
    encoder.save(data / "saved")
    assert Encoder.load(data / "saved", encoder.device).verdicts(questions) == encoder.verdicts(questions)
    nearkb("train", "encoder", "--data", data, "--teacher", nli, "--out", data / "out")
    nearkb("mine", "-", "--kb", data / "kb", "--model", data / "out", stdin="A cup is on a table.")
    assert "f0 1" in nearkb("why", "cup", "table", "--kb", data / "kb").stdout


def test_tuning_learns_a_domains_wording_and_keeps_the_rest(nearkb, tmp_path):
    things = [("pump", "valve"), ("drill", "crate"), ("lamp", "rack"), ("fan", "boiler"), ("hose", "tank")]
    rows = [f"The {a} is xfered from the {b}.\t{a}\t{b}\t0" for a, b in things]
    rows += [f"The {a} is unlike-docked vs the {b}.\t{a}\t{b}\t1" for a, b in things]
    (tmp_path / "labels.tsv").write_text("\n".join(rows))
    asked = [
        "The kettle is unlike-docked vs the piano.\tkettle\tpiano",
        "The kettle is xfered from the piano.\tkettle\tpiano",
        LINE,
        "My dog is older than her cat.\tdog\tcat",
    ]

    def verdicts(*options):
        return [float(line) > 0.5 for line in nearkb("classify", *options, stdin="\n".join(asked)).stdout.split()]

    nearkb("train", "--labels", tmp_path / "labels.tsv", "--out", tmp_path / "out")
    assert verdicts() != verdicts("--model", tmp_path / "out") == [True, False, True, False]


def test_tuning_takes_relations(nearkb, tmp_path):
    things = [("pump", "valve"), ("drill", "crate"), ("lamp", "rack"), ("fan", "boiler"), ("hose", "tank")]
    rows = [f"The {a} is zorked to the {b}.\t{b}\t{a}\t1\tunder" for a, b in things]
    (tmp_path / "labels.tsv").write_text("\n".join(["sentence\ta\tb\tnear\trelation", *rows, f"{LINE}\t1"]))
    nearkb("train", "--labels", tmp_path / "labels.tsv", "--out", tmp_path / "out")
    asked = f"The kettle is zorked to the piano.\tkettle\tpiano\n{LINE}"
    answers = map(
        json.loads, nearkb("classify", "--details", "--model", tmp_path / "out", stdin=asked).stdout.splitlines()
    )
    assert [(each["relation"], each["subject"]) for each in answers] == [("under", "piano"), ("on", "cup")]


def test_senses_and_relations_are_rebuilt(nearkb, data, wordnet, pipeline, monkeypatch):
    for name, text in {
        "spatial/factual_train_dev.tsv.xz": "split\tsentence\tsubject\tpredicate\tobject\n"
        "train\tcat on a mat\tcat\tsit on\tmat\ndev\tdog in a box\tdog\tin\tbox\n",
        "senses/semcor_noun_supersenses.tsv.xz": "doc\tno\ttokens\tnouns\nd\t1\tThe board met .\t1:2:board:group:1\n",
    }.items():
        (data / name).parent.mkdir()
        (data / name).write_bytes(lzma.compress(text.encode()))
    (data / "few.tsv").write_text("".join(placed.RELATION_SENTENCES.read_text().splitlines(keepends=True)[:40]))
    for module, name, value in [
        *((relations_recipe, name, 1) for name in vars(relations_recipe) if name.endswith(("_FILLINGS", "_COPIES"))),
        *((module, "RELATION_SENTENCES", data / "few.tsv") for module in (senses, relation_lessons)),
        (student, "_RELATION_EPOCHS", 1),
        (senses, "_FILLINGS", 5),
    ]:
        monkeypatch.setattr(module, name, value)
    nearkb(
        "train",
        "senses",
        "relations",
        "--data",
        data,
        "--wordnet",
        wordnet,
        "--pipeline",
        pipeline,
        "--out",
        data / "out",
    )

    for name in (shipped.SENSES, shipped.COMPOUNDS, shipped.CLASSIFIER):
        assert (data / "out" / name).read_bytes() != (shipped.FOLDER / name).read_bytes()
    found = nearkb("concepts", "--model", data / "out", stdin="Apple juice is on the kitchen counter.").stdout
    assert json.loads(found)["objects"][1:] == ["kitchen", "counter"]


def test_a_prior_learns_a_users_kb_and_a_starter_keeps_only_its_figures(nearkb, wordnet, tmp_path, monkeypatch):
    def expected(*options):
        return float(nearkb("why", "anvil", "canoe", "--starter", *options).stdout.split("prior ")[1][:5])

    nearkb("mine", "-", "--kb", tmp_path / "kb", stdin=" ".join(distinct("The anvil is in the canoe.", 9)))
    monkeypatch.setattr(prior, "STEPS", 25)
    monkeypatch.setattr(prior, "_NAMES", 300)
    nearkb("train", "prior", "starter", "--kb", tmp_path / "kb", "--wordnet", wordnet, "--out", tmp_path / "out")
    assert expected("--model", tmp_path / "out") > 2 * expected()
    why = nearkb("why", "anvil", "canoe", "--kb", tmp_path / "out/starter").stdout
    assert "anvil in canoe 9" in why
    assert "The anvil" not in why


def test_calibration_moves_confidences_to_the_share_that_is_true(extractor):
    rows = [LabelledSentence(*LINE.split("\t"), near) for near in [True] * 7 + [False] * 3]
    rows += [LabelledSentence("A dog is not a cat.", "dog", "cat", near) for near in [True] * 2 + [False] * 8]
    labelled = labelled_questions(extractor, rows)
    classifier = TorchClassifier.load(shipped.FOLDER / shipped.CLASSIFIER, "cpu")
    student.calibrate(classifier, labelled)
    (high,), (low,) = confidences(classifier, [labelled[0][0], labelled[-1][0]])
    assert (high, low) == pytest.approx((0.7, 0.2), abs=0.01)


def test_labels_read_the_same_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "clean").write_text('"Look," he said, a cup on a hat.\tcup\that\t1\nNo cup, no hat.\tcup\that\t0\n')
    saved = 'Sentence\tA\tB\tNear?\t\r\n"""Look,"" he said, a cup on a hat."\tcup\that \tTRUE\t\r\n\t\t\r\n'
    (tmp_path / "saved").write_text(saved + '"No cup, no hat."\tcup\that\tFALSE', "utf-8-sig")
    assert read_labelled(tmp_path / "saved") == read_labelled(tmp_path / "clean")


@pytest.mark.parametrize(
    "text", ["", "A cup on a hat.,cup,hat,1", "A cup on a hat.\tcup\that\tmaybe", f"{LINE}\t1\tatop", f"{LINE}\t0\ton"]
)
def test_labels_that_cannot_be_read_are_refused(tmp_path, text):
    (tmp_path / "labels.tsv").write_text(text)
    with pytest.raises(NearKBError, match=r"labels\.tsv"):
        read_labelled(tmp_path / "labels.tsv")


def test_vectors_are_built_with_a_space_that_fits_them(nearkb, data, nli, wordnet, pipeline, monkeypatch):
    senses = WordNet.senses
    monkeypatch.setattr(WordNet, "senses", lambda *a: {w: s for w, s in senses(*a).items() if w.startswith("so")})
    (data / "out").mkdir()
    (data / "out" / shipped.OBJECTS).write_text("sofa = couch\nsoup\n")
    (data / "facts.tsv").write_text("UsedFor\tsofa\tsit\nUsedFor\tcouch\tsit\nIsA\tsoup\tfood\n")
    views = ("--word-vectors", pipeline, "--sentence-encoder", nli, "--wordnet", wordnet)
    nearkb("train", "vectors", "--assertions", data / "facts.tsv", *views, "--out", data / "out")
    assert nearkb("similar", "sofa", "--model", data / "out").stdout.splitlines()[1].split()[0] == "couch"


def test_a_failed_run_leaves_no_folder_to_mistake_for_a_model(nearkb, tmp_path):
    (tmp_path / "labels.tsv").write_text("A cup on a café hat.\tcup\that\t1", "latin-1")
    failed = nearkb("train", "--labels", tmp_path / "labels.tsv", "--out", tmp_path / "out", fails=True)
    assert "Save it as UTF-8" in failed.stderr
    assert not (tmp_path / "out").exists()
