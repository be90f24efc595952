"""An adapter from the CPU trainer, served by the transformers engine."""

import json

import pytest

from wikiwright.errors import BadAnswerError
from wikiwright.inference.decoding.tokens import prompt_tokens
from wikiwright.inference.engine import Adapter, Chat, Classify, Generate

torch = pytest.importorskip("torch")

from safetensors.torch import load, save_file  # noqa: E402
from transformers import AutoModelForCausalLM  # noqa: E402

from wikiwright.inference.torch import int8  # noqa: E402
from wikiwright.inference.torch.engine import TransformersEngine  # noqa: E402
from wikiwright.training.cpu_lora import Trainer  # noqa: E402
from wikiwright.training.lessons import Lesson  # noqa: E402
from wikiwright.training.token_batches import batches, tree_loss  # noqa: E402

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT = Chat("Answer.", (), "Colour?")


@pytest.fixture(scope="module")
def engine():
    return TransformersEngine(MODEL)


def saved(folder, weights):
    save_file(weights, folder / "adapters.safetensors")
    (folder / "adapter_config.json").write_text(json.dumps({"lora_parameters": {"scale": 2}}))
    return Adapter(folder.name, folder)


def test_rows_with_one_start_share_its_tokens():
    [batch] = batches([[Lesson([1, 2, 3], [7, 8]), Lesson([1, 2, 4], [9])]])

    assert batch.tokens == [1, 2, 3, 7, 4]
    assert [(batch.paths[node], token) for node, token, _ in batch.targets] == [
        ([0, 1, 2], 7), ([0, 1, 2, 3], 8), ([0, 1, 4], 9),
    ]  # fmt: skip


@pytest.mark.skipif(not int8.supported(), reason="The trainer needs AVX2.")
def test_the_engine_gives_what_was_taught_and_then_its_base_answer_again(engine, tmp_path):
    tokenizer, vote = engine._tokenizer, [Classify(CHAT, ("Yes", "No"))]
    answer = [*tokenizer.encode("mauve", add_special_tokens=False), tokenizer.eos_token_id]
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    trainer = Trainer(model, model.model.layers[-4:], rank=4, scale=2)
    steps = batches([[Lesson(prompt_tokens(tokenizer, CHAT), answer)]]) * 16
    trainer.train(steps, lambda batch: tree_loss(model, batch), 0.003)
    before = engine.classify(vote)[0].probabilities

    adapter = saved(tmp_path, load(trainer.saved()))
    taught, plain = engine.generate([Generate(CHAT, 6, adapter=a) for a in (adapter, None)])

    assert taught.text == "mauve" != plain.text
    assert engine.classify(vote)[0].probabilities == before


def test_an_adapter_of_another_shape_is_refused(engine, tmp_path):
    name = "model.layers.0.mlp.up_proj"
    weights = {f"{name}.lora_a": torch.ones(3, 2), f"{name}.lora_b": torch.ones(2, 3)}

    with pytest.raises(BadAnswerError, match="another shape"):
        engine.generate([Generate(CHAT, 2, adapter=saved(tmp_path, weights))])
