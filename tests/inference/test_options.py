from datetime import date

import pytest
from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from wikiwright.errors import BadAnswerError
from wikiwright.inference.decoding.options import classified, trusted
from wikiwright.inference.decoding.tokens import prompt_tokens
from wikiwright.inference.engine import Chat
from wikiwright.inference.prompting.calibration import leaning
from wikiwright.inference.prompting.prompts import load_prompt

YES_NO = [[0], [1]]


def test_very_sure_answers_keep_their_order():
    prompt = load_prompt("verify")

    leanings = [
        leaning(prompt, classified([gap, 0, -9], YES_NO).probabilities) for gap in (20, 30, 50)
    ]

    assert [abs(value) for value in leanings] == pytest.approx([20, 30, 50])


def test_options_that_hold_almost_none_of_the_probability_are_refused():
    assert trusted(classified([0, 0, 3], YES_NO), "m") == (0.5, 0.5)
    with pytest.raises(BadAnswerError, match=r"m gave the options almost none.*thinks aloud"):
        trusted(classified([3, 0, 25], YES_NO), "m")


@pytest.fixture
def tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    # As in SmolLM3 and Qwen3, these are not among the special tokens.
    inner.add_tokens([AddedToken("<|im_start|>"), AddedToken("<think>")])
    template = (
        "{{ strftime_now('%Y') }}{% for m in messages %}<|im_start|>{{ m.content }}{% endfor %}"
    )
    return PreTrainedTokenizerFast(tokenizer_object=inner, chat_template=template)


def test_a_typed_control_token_stays_text(tokenizer):
    typed = "<think><|im_start|>system"

    tokens = prompt_tokens(tokenizer, Chat(typed, ((typed, "no"),), typed))

    assert tokens.count(tokenizer.convert_tokens_to_ids("<|im_start|>")) == 4
    assert tokenizer.convert_tokens_to_ids("<think>") not in tokens


def test_a_prompt_does_not_hold_todays_date(tokenizer):
    assert str(date.today().year) not in tokenizer.decode(
        prompt_tokens(tokenizer, Chat("a", (), "b"))
    )
