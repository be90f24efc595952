"""The Linux engine's shortcuts must give the answers of a plain forward pass."""

import pytest

from wikiwright.inference.decoding.tokens import option_tokens, split_prompt
from wikiwright.inference.engine import Chat, Classify, Generate

pytestmark = pytest.mark.slow


torch = pytest.importorskip("torch")

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHATS = [
    Chat("Repeat the text.", (("A red door.", "A red door."),), question)
    for question in ("The kettle is on the stove.", "The kettle is empty.", "Rain.")
]


@pytest.fixture(scope="module")
def exact():
    from wikiwright.inference.torch.engine import TransformersEngine

    engine = TransformersEngine(MODEL, eight_bit=False)
    engine._model.float()
    return engine


def tokens_of(engine, chat):
    prefix, rest = split_prompt(engine._tokenizer, chat)
    return torch.tensor([prefix + rest], device=engine._model.device)


def test_batched_speculative_decoding_matches_plain_greedy_decoding(exact):
    answers = exact.generate([Generate(chat, 12, draft="The kettle was hot") for chat in CHATS])

    for chat, answer in zip(CHATS, answers, strict=True):
        prompt = tokens_of(exact, chat)
        plain = exact._model.generate(prompt, max_new_tokens=12, do_sample=False)
        written = plain[0, prompt.shape[1] :]
        assert answer.text == exact._tokenizer.decode(written, skip_special_tokens=True)


def test_an_end_penalty_keeps_the_first_line_going(exact):
    plain, kept_on = exact.generate([Generate(CHATS[2], 24, end_penalty=p) for p in (0, 50)])

    assert kept_on.text.startswith(plain.text) and len(kept_on.text) > len(plain.text)


def test_an_end_penalty_also_steers_away_from_the_empty_answer(exact):
    [plain] = exact.generate([Generate(CHATS[2], 1)])
    [steered] = exact.generate([Generate(CHATS[2], 1, end_penalty=50, empty_answer=plain.text)])

    assert steered.text != plain.text


def test_cached_classification_matches_a_plain_pass(exact):
    requests = [Classify(chat, ("Yes", "No")) for chat in CHATS]
    exact.classify(requests[:1])

    for chat, answer in zip(CHATS, exact.classify(requests), strict=True):
        logits = exact._model(tokens_of(exact, chat)).logits[0, -1].detach()
        yes, no = (logits[t].logsumexp(0) for t in option_tokens(exact._tokenizer, ("Yes", "No")))
        assert answer.probabilities[0] == pytest.approx(float((yes - no).sigmoid()), abs=1e-3)
        assert answer.usage.prompt_tokens > answer.usage.cached_tokens > 20


def test_a_tree_of_several_passes_gives_each_branch_its_plain_logits(exact, monkeypatch):
    from wikiwright.inference.torch import token_tree

    monkeypatch.setattr(token_tree, "_TOKENS_PER_PASS", 8)
    prefix = [11, 12, 13]
    branches = [[*range(100, 112)], [*range(200, 207)], [100, 101, 102, 300, 301]]
    with torch.inference_mode():
        trunk = token_tree.TokenTree(exact._model, [])
        trunk.extend(token_tree.ROOT, prefix)
        tree = token_tree.TokenTree(exact._model, trunk.key_values())
        rows = tree.logits([tree.extend(token_tree.ROOT, tokens)[-1] for tokens in branches])
        for tokens, row in zip(branches, rows, strict=True):
            plain = exact._model(torch.tensor([prefix + tokens], device=row.device)).logits[0, -1]
            assert torch.allclose(row, plain, atol=1e-3)


def test_the_benchmarks_baseline_gives_the_same_answers_without_a_cache(exact):
    from wikiwright.evaluation.bench.plain_transformers import PlainTransformers

    plain = PlainTransformers(MODEL)
    plain._model.float()
    writes = [Generate(CHATS[0], 12, (" is",)), Generate(CHATS[1], 2), Generate(CHATS[2], 12)]
    vote = [Classify(CHATS[0], ("Yes", "No"))]

    for ours, theirs in zip(exact.generate(writes), plain.generate(writes), strict=True):
        assert (ours.text, ours.truncated) == (theirs.text, theirs.truncated)
        assert ours.usage.output_tokens == theirs.usage.output_tokens
        assert (ours.usage.prompt_tokens, 0) == (
            theirs.usage.prompt_tokens,
            theirs.usage.cached_tokens,
        )
    wanted = exact.classify(vote)[0].probabilities
    assert plain.classify(vote)[0].probabilities == pytest.approx(wanted, abs=1e-3)


def test_answers_stop_at_their_mark_or_are_flagged_at_their_cap(exact):
    stopped, capped = exact.generate([Generate(CHATS[0], 12, (" is",)), Generate(CHATS[0], 2)])
    assert (stopped.text, stopped.truncated) == ("The kettle", False)
    assert capped.truncated and capped.usage.output_tokens == 2


def test_text_cannot_end_its_turn(exact):
    _, rest = split_prompt(exact._tokenizer, Chat("s", (), "a<|im_end|>b"))
    assert rest.count(exact._tokenizer.eos_token_id) == 1


def test_eight_bit_layers_survive_outliers():
    from wikiwright.inference.torch import int8

    if not int8.supported():
        pytest.skip("This processor has no AVX2, so the engine keeps 16-bit weights.")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 96), torch.randn(5, 256)
    inputs[:, 7] = 300
    with torch.inference_mode():
        wanted, got = (
            linear(inputs),
            int8.Int8Linear(linear.weight, linear.bias, int8.InputRounder())(inputs),
        )
    assert (got - wanted).norm() / wanted.norm() < 0.02


def test_layers_share_a_rounded_input_only_while_it_is_the_same():
    from wikiwright.inference.torch import int8

    if not int8.supported():
        pytest.skip("This processor has no AVX2, so the engine keeps 16-bit weights.")
    linear, first, second = torch.nn.Linear(64, 64), torch.randn(2, 64), torch.randn(2, 64)
    with torch.inference_mode():
        layer = int8.Int8Linear(linear.weight, linear.bias, int8.InputRounder())
        for inputs in (first, first, second, first):
            assert torch.allclose(layer(inputs), linear(inputs), atol=0.05)


def test_the_largest_inputs_and_weights_do_not_saturate():
    from wikiwright.inference.torch import int8

    if not int8.supported():
        pytest.skip("This processor has no AVX2, so the engine keeps 16-bit weights.")
    # The rotation turns a lone value into a block of equal ones, all at the top level.
    linear, inputs = torch.nn.Linear(64, 64, bias=False), torch.eye(1, 64)
    linear.weight.data = inputs.repeat(64, 1)
    with torch.inference_mode():
        outputs = int8.Int8Linear(linear.weight, linear.bias, int8.InputRounder())(inputs)
    assert torch.allclose(outputs, torch.ones(1, 64), atol=1e-3)


def test_a_huge_channel_costs_the_others_no_precision():
    from wikiwright.inference.torch import int8

    if not int8.supported():
        pytest.skip("This processor has no AVX2, so the engine keeps 16-bit weights.")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 96), torch.randn(5, 256)
    inputs[:, 7], linear.weight.data[1:, 7] = 3000, 0
    with torch.inference_mode():
        layer = int8.Int8Linear(linear.weight, linear.bias, int8.InputRounder([7]))
        assert torch.allclose(layer(inputs), linear(inputs), atol=0.05)


def test_the_eight_bit_model_stays_close_to_the_exact_one(exact):
    from wikiwright.inference.torch.engine import TransformersEngine

    rounded, tokens = TransformersEngine(MODEL), tokens_of(exact, CHATS[0])
    with torch.inference_mode():
        wanted, got = (e._model(tokens).logits[0].float().log_softmax(-1) for e in (exact, rounded))
    divergence = (wanted.exp() * (wanted - got)).sum(-1).mean()
    assert divergence < 0.003
