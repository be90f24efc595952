"""The labelled cases, the thresholds and adapter made from them, and `eval --step`."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from wikiwright.cli.app import main
from wikiwright.errors import BadAnswerError
from wikiwright.evaluation.metrics import is_choice, kept
from wikiwright.inference.engine import Classified, Usage
from wikiwright.inference.prompting.calibration import (
    calibrate,
    fit_bias,
    fit_threshold,
    shipped_threshold,
)
from wikiwright.inference.prompting.cases import case_sets, load_cases
from wikiwright.inference.prompting.prompts import load_prompt
from wikiwright.inference.prompting.recipes import ANSWERING
from wikiwright.inference.prompting.shipped_adapters import (
    checker_recipe,
    reader_adapter,
    reader_recipe,
)
from wikiwright.tasks.serving import usual_voices


class DefaultModel:
    name, serves_adapters = reader_recipe().model, True


@pytest.mark.parametrize("step", case_sets())
def test_cases_fill_their_prompt_and_none_that_is_held_is_trained_on(step):
    prompt, splits = load_prompt(step), {}
    for split in ("train", "dev", "held"):
        cases = load_cases(step, split)
        splits[split] = {prompt.chat(case).question for case in cases}
        for case in cases:
            answer = case["answer"]
            assert answer in prompt.options if is_choice(step) else kept(step, case, answer)

    assert not splits["held"] & splits["train"]
    assert len(splits["held"]) >= 0.3 * sum(map(len, splits.values()))


def test_a_fit_leaves_out_a_case_that_the_model_talks_past_but_not_most():
    prompt = load_prompt("pasted")
    sure = {"Yes": Classified((0.9, 0.1), Usage()), "No": Classified((0.1, 0.9), Usage())}
    right, past = [sure[c["answer"]] for c in prompt.cases], Classified((0.5, 0.5), Usage(), 0)

    def fitted(answers):
        return calibrate(SimpleNamespace(name="m", classify=lambda asked: answers), prompt)[0]

    assert fitted([past, *right[1:]]) == pytest.approx(0)
    with pytest.raises(BadAnswerError, match="almost none"):
        fitted([right[0], *[past] * (len(right) - 1)])


def test_a_threshold_lies_between_the_classes():
    assert fit_threshold([-5, -4, -2, -1], [False, False, True, True], 1) == -3
    assert fit_bias([1, 2, 4, 5], [False, False, True, True], 1) == 3
    assert fit_bias([1, 2, 4, 5], [False, False, True, True], 3) < 2


def test_the_default_model_needs_no_fitting():
    voices = usual_voices(DefaultModel).values()
    unfitted = [
        voice.template.name
        for voice in voices
        if voice.template.cases
        and shipped_threshold(DefaultModel, voice.template, voice.adapter) is None
    ]
    assert unfitted == []
    recipes = [*map(reader_recipe, ANSWERING), checker_recipe()]
    assert {v.template.name for v in voices if v.adapter} == {
        name for recipe in recipes for name in recipe.questions
    }


def test_the_referee_answers_in_the_readers_place_at_its_own_cost():
    voice = usual_voices(DefaultModel)["reconcile"]

    assert voice.adapter == reader_adapter("referee")
    assert voice.template.miss_cost < load_prompt("reconcile").miss_cost


def test_eval_scores_one_step_and_shows_no_held_case(monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_ENGINE", "tests.scripted_model:ScriptedModel")

    def scored(*arguments):
        result = CliRunner().invoke(main, ["eval", "--json", *arguments], catch_exceptions=False)
        return json.loads(result.stdout)["steps"]

    verify, file = scored("--step", "verify", "--step", "file", "--limit", "20")
    [held] = scored("--step", "verify", "--split", "held")

    # The scripted model knows the fitting cases, says Yes to all others, and picks the first page.
    firsts = [c["answer"] == c["choices"].split("; ")[0] for c in load_cases("file", "dev")[:20]]
    assert (verify["score"], file["score"]) == (1, sum(firsts) / 20)
    assert len(file["misses"]) == firsts.count(False)
    assert (held["score"], held["misses"]) == (0.5, [])
    assert "Give DATA" in CliRunner().invoke(main, ["eval"]).output
