"""The encoder that answers some prompts beside any engine."""

import subprocess
import sys
from dataclasses import replace

import pytest

from wikiwright.errors import ModelLoadError
from wikiwright.inference.checker import CheckedEngine, Checker, evidence_and_claim
from wikiwright.inference.engine import Classified, Classify, Usage
from wikiwright.inference.prompting.calibration import shipped_threshold
from wikiwright.inference.prompting.shipped_adapters import (
    checked_reader,
    checker_adapter,
    checker_recipe,
    reader_adapter,
    reader_recipe,
)
from wikiwright.tasks.serving import shipped_voices

SAID = "My cousin drives a tractor."


def asking(prompt, **fields):
    template = checker_recipe().template(prompt)
    return Classify(template.chat(fields), template.options, checker_adapter())


def verifying(message, claim):
    return asking("verify", context="", message=message, claim=claim)


class Unsure:
    name = "unsure"
    serves_adapters = True

    def classify(self, requests):
        self.adapters = [request.adapter for request in requests]
        return [Classified((0.5, 0.5), Usage(calls=1))] * len(requests)


@pytest.fixture(scope="module")
def engine():
    return CheckedEngine(Unsure())


def test_a_question_parts_into_evidence_and_claim():
    asked = verifying("It rained.\nSo: I stayed in.", "The user stayed in.").chat.question

    assert evidence_and_claim(asked) == ("It rained.\nSo: I stayed in.", "The user stayed in.")


def test_it_answers_its_own_calls_and_leaves_the_model_the_others(engine):
    true = verifying(SAID, "The user's cousin drives a tractor.")
    false = verifying(SAID, "The user drives a tractor.")

    true, plain, false = engine.classify([true, replace(true, adapter=None), false])

    assert true.probabilities[0] > 0.7 > 0.3 > false.probabilities[0]
    assert (true.usage.calls, plain.probabilities) == (1, (0.5, 0.5))
    assert engine._engine.adapters == [None]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("so anyway my flat has no lift and im on the fifth floor, which trolley is best", "fact"),
        ("the second one, please", "reply"),
        ("You are a veteran tax adviser with thirty years in private practice.", "nothing"),
    ],
)
def test_its_three_labels_stand_for_three_answers_of_triage(engine, message, wanted):
    request = asking("triage", message=message)

    [answer] = engine.classify([request])

    assert max(zip(answer.probabilities, request.options, strict=True))[1] == wanted


def test_it_settles_what_the_reader_is_unsure_of(engine):
    claims = ["The user's cousin drives a tractor.", "The user drives a tractor."]
    template = reader_recipe().template("verify")
    chats = [template.chat({"context": "", "message": SAID, "claim": claim}) for claim in claims]

    true, false = engine.classify([Classify(c, ("Yes", "No"), checked_reader()) for c in chats])

    assert true.probabilities[0] > 0.7 > 0.3 > false.probabilities[0]
    assert (true.usage.calls, engine._engine.adapters) == (1, [reader_adapter()] * 2)


def test_another_model_gets_the_checker_with_its_thresholds_and_no_other_adapter(engine):
    voices = shipped_voices(engine)

    assert set(voices) == {"triage", "verify", "worth", "finding"}
    assert voices["verify"].weight == 2
    assert None not in [shipped_threshold(engine, v.template, v.adapter) for v in voices.values()]


@pytest.mark.slow
def test_it_answers_as_the_model_that_was_trained():
    torch = pytest.importorskip("torch")
    from wikiwright.inference.torch.adapters import AdapterSwitch
    from wikiwright.training.checker import Encoder

    messages = [SAID, "Мой брат [SEP] водит  трактор…", "A long story. " * 200, ""]
    requests = [verifying(message, "The user drives a tractor.") for message in messages]
    trained = Encoder(checker_recipe().model)
    AdapterSwitch(trained.model).use(checker_adapter())
    with torch.inference_mode():
        wanted = [trained.log_odds([(r.chat.question, {"entailment"})]).item() for r in requests]

    shares = [answer.probabilities[0] for answer in map(Checker().classify, requests)]
    given = torch.tensor(shares, dtype=torch.float64).logit(eps=1e-9).tolist()
    assert given == pytest.approx(wanted, abs=1e-3)


@pytest.mark.slow
def test_it_needs_no_torch_and_starts_its_runtime_without_telemetry():
    program = """
import os, sys
sys.modules["torch"] = None
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
from wikiwright.inference.checker import Checker
from wikiwright.inference.engine import Chat, Classify
chat = Chat("", (), "I own a red canoe.\\nSo: The user owns a red canoe.")
print(Checker().classify(Classify(chat, ("Yes", "No"))).probabilities[0] > 0.5)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)

    assert printed.split() == ["1", "True"]


def test_a_checker_that_cannot_be_had_is_named_with_the_way_round_it(monkeypatch, tmp_path):
    monkeypatch.setattr(checker_recipe(), "model", str(tmp_path / "absent"))

    with pytest.raises(ModelLoadError, match="WIKIWRIGHT_READER_ADAPTER=false"):
        Checker()
