"""What the shipped adapters need of the MLX engine, on tiny models."""

from dataclasses import replace
from pathlib import Path

import pytest

from wikiwright.inference.decoding.tokens import prompt_tokens
from wikiwright.inference.engine import Chat, Classify, Generate
from wikiwright.inference.weights.identity import folder_digest, measured_digests

mx = pytest.importorskip("mlx.core")

import mlx.nn as nn  # noqa: E402
from mlx_lm import load  # noqa: E402

from tests.inference.mlx_models import save_adapter, save_model  # noqa: E402
from wikiwright.evaluation.bench.plain_mlx import PlainMlx  # noqa: E402
from wikiwright.inference.mlx import engine as mlx_engine  # noqa: E402
from wikiwright.inference.mlx.engine import MlxEngine  # noqa: E402
from wikiwright.inference.mlx.weights import round_layers  # noqa: E402

CHAT = Chat("Be brief.", (), "A kettle?")
both_runners = pytest.mark.parametrize("architecture", ["qwen3", "lfm2"])


@both_runners
@pytest.mark.parametrize("make", [MlxEngine, PlainMlx])
def test_the_end_penalty_moves_the_end_and_the_empty_answer(tmp_path, architecture, make):
    folder = save_model(tmp_path, architecture)
    engine, (model, tokenizer) = make(folder), load(folder)

    def likeliest(chat):
        scores = model(mx.array([prompt_tokens(tokenizer, chat)]))[0, -1]
        return [tokenizer.decode([token]) for token in mx.argsort(-scores)[:2].tolist()]

    # Most bytes are no text of their own.
    chats = (replace(CHAT, question=f"{number**9:x}") for number in range(200))
    chat = next(chat for chat in chats if all("!" <= text <= "~" for text in likeliest(chat)))
    first, second = likeliest(chat)
    asked = Generate(chat, 1, empty_answer=first)

    def written(request):
        [answer] = engine.generate([request])
        return answer.text, answer.truncated

    assert written(replace(asked, max_tokens=5, end_penalty=-100, empty_answer="")) == ("", False)
    assert written(asked) == (first, True)
    assert written(replace(asked, end_penalty=100)) == (second, True)


def test_measured_weights_are_rounded_to_eight_bits_alike_on_either_device(tmp_path, monkeypatch):
    folder = save_model(tmp_path, "qwen2")
    vote = [Classify(CHAT, ("a", "b"), save_adapter(tmp_path / "adapter", folder))]
    [published] = MlxEngine(folder).classify(vote)
    monkeypatch.setitem(measured_digests(), "measured", folder_digest(Path(folder)))
    rounded = MlxEngine(folder)

    model, tokenizer, config = load(folder, return_config=True)
    round_layers(model, packed=True)
    monkeypatch.setattr(mlx_engine, "load_model", lambda _: (model, tokenizer, config))
    [as_on_metal], [here] = MlxEngine(folder).classify(vote), rounded.classify(vote)

    assert rounded.weights == "measured"
    assert {m.bits for m in model.modules() if isinstance(m, nn.QuantizedLinear)} == {8}
    assert here.probabilities == pytest.approx(as_on_metal.probabilities, abs=1e-3)
    assert here.probabilities == pytest.approx(published.probabilities, abs=0.1)
    assert here.probabilities != published.probabilities


@both_runners
def test_the_wired_limit_is_never_set(tmp_path, monkeypatch, architecture):
    limits = []
    monkeypatch.setattr(mx, "device_info", lambda: {"max_recommended_working_set_size": 2**30})
    monkeypatch.setattr(mx, "set_wired_limit", limits.append)
    folder = save_model(tmp_path, architecture)

    for make in (MlxEngine, PlainMlx):
        make(folder).generate([Generate(CHAT, 2)])

    assert limits == []


@pytest.mark.parametrize("packed", [False, True])
def test_bfloat16_scales_add_nothing_to_the_rounding_error(packed):
    mx.random.seed(0)
    model = nn.Sequential(nn.Linear(256, 64, bias=False))
    model.set_dtype(mx.bfloat16)
    wanted = model.layers[0].weight.astype(mx.float32).T
    least = mx.dequantize(*mx.quantize(wanted.T, bits=8), bits=8).T

    round_layers(model, packed)

    assert mx.linalg.norm(model(mx.eye(256)) - wanted) < 1.1 * mx.linalg.norm(least - wanted)
