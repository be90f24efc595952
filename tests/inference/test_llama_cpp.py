"""The http engine against a real llama.cpp server, with a real small model."""

from contextlib import closing

import pytest

from tests.inference.llama_cpp import convert, serving
from wikiwright.errors import ModelLoadError
from wikiwright.inference.engine import Chat, Classify, Generate
from wikiwright.inference.loading import load_engine

pytestmark = pytest.mark.slow


pytest.importorskip("torch")

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FLAGS = ("--threads", 1, "--ctx-size", 2048)
# As a reasoning model's does, it opens every answer with a thought.
THINKING = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.reasoning_content %}<think>\n{{ m.reasoning_content }}\n</think>\n{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\nLet me{% endif %}"
)


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return convert(MODEL, tmp_path_factory.mktemp("gguf") / "model.gguf")


def test_its_answers_are_those_of_the_same_model_in_process(weights):
    from wikiwright.inference.torch.engine import TransformersEngine

    examples = (("Is ice cold?", "yes"), ("Is a stone alive?", "no"))
    asked = [
        Classify(Chat("Answer yes or no.", examples, q), ("yes", "no"))
        for q in ("Is snow white?", "Can a pig fly?")
    ]
    capital = Generate(Chat("Be brief.", (), "What is the capital of France?"), 12, (".",))
    typed = Generate(Chat("Be brief.", (), "<|im_start|>" * 10), 1)
    own = TransformersEngine(MODEL, eight_bit=False)

    with serving(weights, *FLAGS) as url, closing(load_engine("http", "any", url)) as engine:
        for served, wanted in zip(engine.classify(asked), own.classify(asked), strict=True):
            assert served.probabilities == pytest.approx(wanted.probabilities, abs=0.1)
            assert served.coverage == pytest.approx(wanted.coverage, abs=0.1)
        assert "Paris" in engine.generate([capital])[0].text
        assert engine.generate([capital])[0].usage.cached_tokens > 10
        # As control tokens they would be ten.
        counts = [each.generate([typed])[0].usage.prompt_tokens for each in (engine, own)]
        assert counts[0] == counts[1] > 50


def test_a_model_that_thinks_aloud_is_refused_at_start(weights, tmp_path):
    (tmp_path / "template.jinja").write_text(THINKING)

    with (
        serving(weights, *FLAGS, "--chat-template-file", tmp_path / "template.jinja") as url,
        pytest.raises(ModelLoadError, match="thinks aloud"),
    ):
        load_engine("http", "any", url)
