"""Scoring and decoding a batch as one tree of tokens, on top of what earlier batches read."""

from collections.abc import Sequence
from itertools import accumulate
from typing import cast

import mlx.core as mx

from wikiwright.inference.mlx.answers import Answer, Reading
from wikiwright.inference.mlx.prefixes import PrefixStore, Stretch
from wikiwright.inference.mlx.tree import ROOT, TokenTree, TreeModel


class TreeRunner:
    # Requests share one copy of their prefix, so a batch costs little memory.
    batch_size = 16

    def __init__(self, model: TreeModel, limit_bytes: int) -> None:
        self._model = model
        self.prefixes = PrefixStore(limit_bytes)

    def score(self, adapter: str, prompts: Sequence[Reading]) -> mx.array:
        """For each prompt, the logits of its answer's first token."""
        tree, paths = self._plant(adapter, prompts)
        logits = self._model.logits(tree.states([path[-1] for path in paths]))
        self._keep(adapter, prompts, tree, paths)
        return logits

    def write(self, adapter: str, answers: Sequence[Answer]) -> None:
        prompts = [answer.prompt for answer in answers]
        tree, paths = self._plant(adapter, prompts)
        tips = {answer: path[-1] for answer, path in zip(answers, paths, strict=True)}
        while tips:
            tips = self._step(tree, tips)
        self._keep(adapter, prompts, tree, paths)

    def _step(self, tree: TokenTree, tips: dict[Answer, int]) -> dict[Answer, int]:
        """Checks every answer's guess in one pass. Returns the new tips of those still open."""
        guesses = {answer: answer.guess() for answer in tips}
        chains = [[tip, *tree.extend(tip, guesses[answer])] for answer, tip in tips.items()]
        logits = self._model.logits(tree.states([node for chain in chains for node in chain]))
        starts = accumulate((len(chain) for chain in chains), initial=0)
        picks = [
            mx.concatenate(
                [
                    answer.pick(logits[None, start + size], [*answer.tokens, *guess[:size]])
                    for size in range(len(guess) + 1)
                ]
            )
            for (answer, guess), start in zip(guesses.items(), starts, strict=False)
        ]
        mx.eval(picks)
        picked = [cast(list[int], tokens.tolist()) for tokens in picks]
        following = {}
        for (answer, guess), chain, tokens in zip(guesses.items(), chains, picked, strict=True):
            # The model's own tokens count for as long as they match the guess, and one further.
            for node, token, guessed in zip(chain, tokens, [*guess, None], strict=True):
                answer.add(token)
                if not answer.open:
                    break
                if token != guessed:
                    [following[answer]] = tree.extend(node, [token])
                    break
        return following

    def _plant(self, adapter: str, prompts: Sequence[Reading]) -> tuple[TokenTree, list[list[int]]]:
        """A tree that holds the prompts, and their nodes. What the store has is not read again."""
        tree = TokenTree(self._model)
        restored: list[tuple[Stretch, int, int]] = []
        for prompt in prompts:
            node = ROOT
            # The last token is always read, since its hidden state isn't stored.
            for stretch, used in self.prefixes.find(adapter, prompt.tokens[:-1]):
                before = len(tree)
                node = tree.extend(node, stretch.tokens[:used])[-1]
                if added := len(tree) - before:
                    restored.append((stretch, used - added, used))
        if restored:
            parts = [stretch.state[:, :, start:end] for stretch, start, end in restored]
            tree.restore(mx.concatenate(parts, axis=2))
        paths = []
        for prompt in prompts:
            before = len(tree)
            paths.append(tree.extend(ROOT, prompt.tokens))
            prompt.cached = len(prompt.tokens) - (len(tree) - before)
        return tree, paths

    def _keep(
        self, adapter: str, prompts: Sequence[Reading], tree: TokenTree, paths: list[list[int]]
    ) -> None:
        for prompt, path in zip(prompts, paths, strict=True):

            def state_of(start: int, end: int, path: list[int] = path) -> mx.array:
                return tree.export(path[start:end])

            self.prefixes.keep(adapter, prompt.tokens[:-1], prompt.fixed, state_of)
