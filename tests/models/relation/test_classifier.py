"""Needs no Kafka, so it also runs on a bare GPU host (with --noconftest)."""

import re
import subprocess
import sys
from random import Random

import pytest
import torch

from nearkb.models.common import shipped
from nearkb.models.loading import load_classifier
from nearkb.models.relation import devices
from nearkb.models.relation.on_onnx import OnnxClassifier
from nearkb.models.relation.on_torch import TorchClassifier, answer_in_groups
from nearkb.models.relation.protocol import Question, confidences
from nearkb.models.text.tags import LETTERS
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Mining

WEIGHTS = shipped.FOLDER / shipped.CLASSIFIER


@pytest.fixture(scope="module")
def questions():
    random = Random(0)
    words = ("the", "cup", "is", "not", "on", "near", "table", "like", "a", ",", "zzyzx")
    lengths = [random.randint(3, 160) for _ in range(300)]
    return [
        Question(
            random.choices(words, k=length),
            "".join(random.choices(LETTERS, k=length)),
            [tuple(sorted(random.sample(range(length), 2))) for _ in range(random.randint(1, 5))],
        )
        for length in lengths
    ]


def flat(answers):
    return [confidence for answer in answers for confidence in answer]


def test_a_confidence_does_not_depend_on_its_batch(questions):
    classifier = load_classifier(Mining())
    alone = [confidences(classifier, [question])[0] for question in questions]
    assert flat(confidences(classifier, questions)) == pytest.approx(flat(alone), abs=0.001)


def test_onnx_runtime_agrees_with_torch(questions):
    by_torch = flat(confidences(TorchClassifier.load(WEIGHTS, "cpu"), questions))
    assert flat(confidences(OnnxClassifier(WEIGHTS), questions)) == pytest.approx(by_torch, abs=0.0001)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_is_used_and_agrees_with_the_cpu(questions):
    gpu, cpu = load_classifier(Mining()), load_classifier(Mining(device="cpu"))
    assert gpu.device == "cuda"
    assert flat(confidences(gpu, questions)) == pytest.approx(flat(confidences(cpu, questions)), abs=0.01)


def test_groups_shrink_until_they_fit_in_memory(questions):
    def answers(room):
        def logits(group):
            if sum(len(question.words) for question in group) > room:
                raise torch.OutOfMemoryError
            return torch.tensor([[later / 100, 0] for question in group for _, later in question.pairs])

        return [confidence for confidence, _ in flat(answer_in_groups(questions, 30_000, logits))]

    assert answers(room=500) == pytest.approx(answers(room=30_000))
    with pytest.raises(torch.OutOfMemoryError):
        answers(room=100)


def too_old(*arguments, **options):
    raise RuntimeError("no kernel image is available for execution on the device")


@pytest.mark.parametrize("obstacle", [r"pip install '.\[gpu\]'", "torch finds none", "no kernel image"])
def test_a_gpu_that_cannot_be_used_is_an_error_for_cuda_and_a_warning_for_auto(monkeypatch, caplog, obstacle):
    monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: "kernel" in obstacle)
    monkeypatch.setattr(torch, "ones", too_old)
    if "pip" in obstacle:
        monkeypatch.setitem(sys.modules, "torch", None)
    choose = devices.choose_device.__wrapped__
    with pytest.raises(NearKBError, match=obstacle):
        choose("cuda")
    assert choose("auto") == "cpu"
    assert re.search(obstacle, caplog.text)


def test_scoring_on_a_processor_imports_no_torch_spacy_or_faust():
    code = (
        "import sys; from nearkb.models.loading import load_scorer, Mining; load_scorer(Mining(device='cpu'));"
        "print(sorted({'torch', 'spacy', 'faust'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
