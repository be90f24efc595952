"""The real mlx-lm, on a small real model and on tiny random ones of other architectures."""

from contextlib import closing

import pytest

from wikiwright.errors import BadAnswerError, ModelLoadError
from wikiwright.inference.engine import Chat, Classify, Generate
from wikiwright.inference.loading import load_engine
from wikiwright.inference.tokens import option_tokens, split_prompt

mx = pytest.importorskip("mlx.core")

from mlx_lm import load  # noqa: E402

from tests.engines.mlx_models import ARCHITECTURES, save_model  # noqa: E402
from wikiwright.inference.mlx_engine import MlxEngine  # noqa: E402


def chat(question, system="Answer in a word."):
    return Chat(system, (), question)


def vote(engine, question, system="Answer in a word."):
    return engine.classify([Classify(chat(question, system), ("yes", "no"))])[0]


@pytest.fixture(scope="module", params=ARCHITECTURES)
def tiny(request, tmp_path_factory):
    return save_model(tmp_path_factory.mktemp(request.param), request.param)


def test_a_real_model_answers_both_verbs_from_its_own_thread():
    with closing(load_engine("mlx", "HuggingFaceTB/SmolLM2-135M-Instruct")) as engine:
        question = chat("Capital of France?", "Be brief.")
        [choice] = engine.classify([Classify(question, ("Paris", "Tokyo"))])
        [answer] = engine.generate([Generate(question, 12, stop=(".",))])

    assert choice.probabilities[0] > 0.9
    assert "Paris" in answer.text
    assert choice.usage.cached_tokens == 0 < answer.usage.cached_tokens


def test_cached_probabilities_equal_those_of_one_plain_pass(tiny):
    engine, (model, tokenizer) = MlxEngine(tiny), load(tiny)
    yes, no = option_tokens(tokenizer, ("yes", "no"))
    for index, question in enumerate(["Is it far?", "And is the second one longer?", "Is it far?"]):
        prefix, rest = split_prompt(tokenizer, chat(question))
        plain = mx.softmax(model(mx.array([prefix + rest]))[0, -1]).tolist()
        expected = sum(plain[token] for token in yes) / sum(plain[token] for token in yes + no)

        answer = vote(engine, question)

        assert answer.probabilities == pytest.approx((expected, 1 - expected), abs=1e-4)
        assert answer.usage.cached_tokens == (len(prefix) if index else 0)


def test_a_batch_decodes_what_uncached_passes_do(tiny):
    model, tokenizer = load(tiny)
    requests = [Generate(chat("Why? " * size), 3 + size) for size in range(1, 11)]

    answers = MlxEngine(tiny).generate(requests)

    for request, answer in zip(requests, answers, strict=True):
        prefix, rest = split_prompt(tokenizer, request.chat)
        output = []
        while len(output) < request.max_tokens and tokenizer.eos_token_id not in output:
            output.append(model(mx.array([prefix + rest + output]))[0, -1].argmax().item())
        assert answer.text == tokenizer.decode(output, skip_special_tokens=True).strip()
        assert answer.truncated == (tokenizer.eos_token_id not in output)
        assert answer.usage.output_tokens == len(output)


def test_a_stop_string_ends_one_answer_and_not_its_neighbour(tiny):
    engine = MlxEngine(tiny)
    [whole] = engine.generate([Generate(chat("Why?"), 30)])
    stop = next(letter for letter in whole.text[1:] if letter.isascii() and letter.strip())

    cut, neighbour = engine.generate(
        [Generate(chat("Why?"), 30, stop=(stop,)), Generate(chat("Why?"), 30)]
    )

    assert (cut.text, cut.truncated) == (whole.text.partition(stop)[0].strip(), False)
    assert cut.usage.output_tokens < whole.usage.output_tokens
    assert neighbour.text == whole.text


def test_temperature_samples_on_the_engine_thread(tiny):
    with closing(load_engine("mlx", tiny)) as engine:
        answers = [engine.generate([Generate(chat("Why?"), 9, temperature=2.0)]) for _ in range(3)]

    assert len({answer.text for [answer] in answers}) > 1


def test_the_least_recently_used_prefix_leaves_at_the_memory_limit(tiny):
    measured = MlxEngine(tiny)
    vote(measured, "Is it?", "a")
    limit = 2 * measured.prefixes.nbytes
    engine = MlxEngine(tiny, prefix_limit_bytes=limit)

    hits = [vote(engine, "Is it?", system).usage.cached_tokens > 0 for system in "abacab"]

    assert hits == [False, False, True, False, True, False]
    assert engine.prefixes.nbytes <= limit


def test_a_prompt_beyond_the_context_is_refused_not_cut(tiny):
    with pytest.raises(BadAnswerError, match="holds 200"):
        vote(MlxEngine(tiny), "word " * 50)


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(ModelLoadError, match=r"config\.json.*WIKIWRIGHT_MODEL"):
        load_engine("mlx", str(tmp_path))
