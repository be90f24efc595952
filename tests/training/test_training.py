"""mlx-lm's real trainer, on a tiny model with random weights."""

import pytest

from wikiwright.inference.decoding.tokens import split_prompt
from wikiwright.inference.engine import Chat
from wikiwright.ledger.knowledge.adapters import find_adapter
from wikiwright.tasks.serving import AdapterShelf
from wikiwright.training.tuning.folders import Example

mx = pytest.importorskip("mlx.core")

from mlx_lm import load  # noqa: E402

from tests.inference.mlx_models import save_model  # noqa: E402
from wikiwright.inference.engine import Generate  # noqa: E402
from wikiwright.inference.mlx.engine import MlxEngine  # noqa: E402
from wikiwright.training.tuning.mlx_lora import tokenized  # noqa: E402


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("base"), "qwen3")


def test_a_row_is_the_engines_prompt_and_then_the_answer(base):
    # The template raises unless thinking is off, and the engine defuses the turn marker.
    _, tokenizer = load(base)
    chat = Chat("Names.", (), "Omar <end> Panda")
    fixed, rest = split_prompt(tokenizer, chat)

    tokens, start = tokenized(tokenizer, Example("subjects", chat, "Omar", "teacher"))
    vote, _ = tokenized(tokenizer, Example("verify", chat, "Yes", "teacher"))

    assert tokens[:start] == fixed + rest
    assert tokenizer.decode(tokens[start:]) == "Omar<end>"
    assert tokenizer.decode(vote[start:]) == "Y"


def test_exported_rows_train_an_adapter_that_the_engine_answers_with(bench, base):
    bench.model.rules["subjects"] = lambda text: "Lamp | Home"
    bench.run(bench.lamp_chats(8))
    rows, out = bench.folder / "rows", bench.folder / "made"
    bench.command("data", "memory-entity", rows, "--prompt", "subjects")
    options = ["--model", base, "--steps", 40, "--learning-rate", 0.003]

    report = bench.report("train", "memory-entity", "--data", rows, "--out", out, *options)
    bench.command("add", out)

    engine = MlxEngine(base)
    voices = AdapterShelf(bench.pool, engine, bench.home).load(find_adapter(bench.conn, "made"))
    chat = voices["subjects"].template.chat({"text": "The user owns a Tin Lamp."})
    before, after = engine.generate(
        [Generate(chat, 8, adapter=adapter) for adapter in (None, voices["subjects"].adapter)]
    )
    assert report["prompts"] == ["subjects"]
    # A random base's output layer is frozen, so it learns no more than how answers start.
    assert after.text.startswith("La") and not before.text.startswith("La")


def test_training_refuses_too_few_rows_before_it_loads_a_model(bench):
    bench.run(bench.lamp_chats(1))

    refusal = bench.command("train", "memory-entity", "--model", "/no/model", status=1)

    assert "needs 16 training rows" in refusal.output
