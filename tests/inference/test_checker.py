"""The encoder's second opinion on `verify`."""

import pytest

from wikiwright.errors import ModelLoadError
from wikiwright.inference.engine import Classified, Usage
from wikiwright.inference.prompting.shipped_adapters import checker_recipe, reader_recipe

pytest.importorskip("torch")

from wikiwright.inference.torch.checker import Checker, evidence_and_claim


def question(message, claim):
    fields = {"context": "", "message": message, "claim": claim}
    return reader_recipe().template("verify").chat(fields).question


def test_the_readers_question_parts_into_evidence_and_claim():
    asked = question("It rained.\nSo: I stayed in. True?", "The user stayed in.")

    assert evidence_and_claim(asked) == (
        "It rained.\nSo: I stayed in. True?",
        "The user stayed in.",
    )


def test_it_settles_what_the_model_is_unsure_of():
    said = "My cousin drives a tractor."
    claims = ["The user's cousin drives a tractor.", "The user drives a tractor."]
    unsure = Classified((0.5, 0.5), Usage(calls=1))

    true, false = Checker(True).reconsider([question(said, c) for c in claims], [unsure] * 2)

    assert true.probabilities[0] > 0.7 > 0.3 > false.probabilities[0]
    assert true.usage.calls == 1


def test_a_checker_that_cannot_be_had_is_named_with_the_way_round_it(monkeypatch, tmp_path):
    monkeypatch.setattr(checker_recipe(), "model", str(tmp_path / "absent"))

    with pytest.raises(ModelLoadError, match="WIKIWRIGHT_READER_ADAPTER=false"):
        Checker(True)
