"""Both real trainers, on a tiny model with random weights."""

import pytest

from wikiwright.inference.decoding.tokens import split_prompt
from wikiwright.inference.engine import Chat
from wikiwright.inference.prompting.cases import load_cases
from wikiwright.ledger.knowledge.adapters import find_adapter
from wikiwright.tasks.serving import AdapterShelf
from wikiwright.training.lessons import lessons
from wikiwright.training.tuning.folders import Example

mx = pytest.importorskip("mlx.core")

from mlx_lm import load  # noqa: E402

from tests.inference.mlx_models import save_model  # noqa: E402
from wikiwright.inference.engine import Generate  # noqa: E402
from wikiwright.inference.mlx.engine import MlxEngine  # noqa: E402


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("base"), "qwen3")


def test_a_row_is_the_engines_prompt_and_then_the_answer(base):
    # The template raises unless thinking is off, and the engine defuses the turn marker.
    _, tokenizer = load(base)
    chat = Chat("Names.", (), "Omar <end> Panda")
    fixed, rest = split_prompt(tokenizer, chat)

    rows = [Example("subjects", chat, "Omar", "teacher"), Example("verify", chat, "Yes", "teacher")]

    named, vote = lessons(tokenizer, rows)

    assert named.prompt == fixed + rest
    assert tokenizer.decode(named.answer) == "Omar<end>"
    assert tokenizer.decode(vote.answer) == "Y"


def test_exported_rows_train_an_adapter_that_the_engine_answers_with(bench, base):
    bench.model.rules["subjects"] = lambda text: "Lamp | Home"
    bench.run(bench.lamp_chats(8))
    rows, out = bench.folder / "rows", bench.folder / "made"
    bench.command("data", "memory-entity", rows, "--prompt", "subjects")
    for path in rows.glob("*.jsonl"):
        path.write_text("".join(line for line in path.open() if '"cases"' not in line))
    options = ["--engine", "mlx", "--model", base, "--steps", 40, "--learning-rate", 0.003]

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

    options = ["--prompt", "segment", "--model", "/no/model"]

    refusal = bench.command("train", "memory-chunk", *options, status=1)

    assert "needs 16 training rows" in refusal.output


@pytest.mark.slow
def test_a_shipped_recipe_trains_on_the_processor_with_no_chats_and_mlx_loads_it(bench):
    int8 = pytest.importorskip("wikiwright.inference.torch.int8")
    if not int8.supported():
        pytest.skip("The trainer needs AVX2.")
    out, small = bench.folder / "made", "HuggingFaceTB/SmolLM2-135M-Instruct"
    options = ["--engine", "transformers", "--model", small, "--steps", 3]

    report = bench.report("train", "calendar", *options, "--out", out)
    bench.command("add", out)

    assert report["rows"] == sum(len(load_cases(name, "train")) for name in ("when", "once"))
    shelf = AdapterShelf(bench.pool, MlxEngine(small), bench.home)
    assert set(shelf.load(find_adapter(bench.conn, "made"))) == {"when", "once"}
