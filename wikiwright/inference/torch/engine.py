"""The Linux engine: a hub model run by transformers, on the CPU or CUDA."""

import os
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from wikiwright.errors import BadAnswerError, ModelLoadError
from wikiwright.inference.decoding.options import classified
from wikiwright.inference.decoding.speculation import guess
from wikiwright.inference.decoding.stopping import cut_at_stop, discouraged_tokens
from wikiwright.inference.decoding.tokens import option_tokens, prompt_tokens, split_prompt
from wikiwright.inference.engine import (
    Adapter,
    Chat,
    Classified,
    Classify,
    Generate,
    Generated,
    Usage,
)
from wikiwright.inference.torch import int8
from wikiwright.inference.torch.adapters import AdapterSwitch
from wikiwright.inference.torch.token_tree import ROOT, KeyValues, TokenTree
from wikiwright.inference.weights.download import model_folder
from wikiwright.inference.weights.identity import weights_id

_PREFIX_CACHE_BYTES = 1_300_000_000
# oneDNN compiles a kernel for each number of tokens in a pass. Its usual 1,024 would make a
# worker's memory creep up for thousands of calls.
_KERNELS_KEPT = 128
# Any ordinary chat shows which of a layer's input channels are large.
_SAMPLE = Chat(
    "Answer briefly.",
    (("When did the ferry leave? I waited 40 minutes.", "It left at noon, because of fog."),),
    "Thanks!\nIs there another one today?",
)

Request = TypeVar("Request", Generate, Classify)
Answer = TypeVar("Answer", Generated, Classified)
# The same tokens have other keys and values under another adapter.
_Prefix = tuple[Adapter | None, tuple[int, ...]]


@dataclass
class _Decoding:
    request: Generate
    prompt: list[int]
    draft: list[int]
    node: int
    answer: list[int] = field(default_factory=list)
    text: str = ""
    ended: bool = False

    @property
    def open(self) -> bool:
        return not self.ended and len(self.answer) < self.request.max_tokens


class TransformersEngine:
    serves_adapters = True

    def __init__(self, model_name: str, *, eight_bit: bool = True) -> None:
        logging.disable_progress_bar()
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(_KERNELS_KEPT))
        folder = model_folder(model_name)
        self.name, self.weights = model_name, weights_id(folder)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).eval()
        if set(getattr(self._model.config, "layer_types", None) or ()) - {"full_attention"}:
            raise ModelLoadError(
                f"{model_name} has sliding-window or recurrent layers, which the transformers "
                "engine doesn't run. Choose another model, or serve it behind the http engine."
            )
        if torch.cuda.is_available():
            self._model.to("cuda")
        elif eight_bit and int8.supported():
            int8.quantize(self._model, prompt_tokens(self._tokenizer, _SAMPLE))
        ends = self._model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._ends = {*ends, self._tokenizer.eos_token_id} - {None}
        self._adapters = AdapterSwitch(self._model)
        self._prefixes: OrderedDict[_Prefix, KeyValues] = OrderedDict()

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        return self._by_prefix(requests, self._generate)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        return self._by_prefix(requests, self._classify)

    def _by_prefix(
        self,
        requests: Sequence[Request],
        answer: Callable[[TokenTree, list[tuple[Request, list[int], int]]], list[Answer]],
    ) -> list[Answer]:
        groups: dict[_Prefix, dict[int, list[int]]] = defaultdict(dict)
        for index, request in enumerate(requests):
            fixed, rest = split_prompt(self._tokenizer, request.chat)
            if len(fixed) + len(rest) >= self._model.config.max_position_embeddings:
                raise BadAnswerError(f"The prompt is longer than {self.name} can read.")
            groups[request.adapter, tuple(fixed)][index] = rest
        answers: dict[int, Answer] = {}
        for (adapter, prefix), rests in groups.items():
            started = time.perf_counter()
            self._adapters.use(adapter)
            unread = 0 if (adapter, prefix) in self._prefixes else len(prefix)
            with torch.inference_mode():
                tree = TokenTree(self._model, self._prefix((adapter, prefix)))
                asked, cached = [], []
                for index, rest in rests.items():
                    before = len(tree)
                    asked.append((requests[index], rest, tree.extend(ROOT, rest)[-1]))
                    cached.append(len(prefix) + len(rest) - unread - (len(tree) - before))
                    unread = 0
                results = answer(tree, asked)
            share = (time.perf_counter() - started) / len(rests)
            for (index, rest), result, reused in zip(rests.items(), results, cached, strict=True):
                usage = Usage(1, len(prefix) + len(rest), reused, result.usage.output_tokens, share)
                answers[index] = replace(result, usage=usage)
        return [answers[index] for index in range(len(requests))]

    def _prefix(self, prefix: _Prefix) -> KeyValues:
        if prefix not in self._prefixes:
            tree = TokenTree(self._model, [])
            tree.extend(ROOT, prefix[1])
            self._prefixes[prefix] = tree.key_values()
        self._prefixes.move_to_end(prefix)
        while len(self._prefixes) > 1 and self._prefix_bytes() > _PREFIX_CACHE_BYTES:
            self._prefixes.popitem(last=False)
        return self._prefixes[prefix]

    def _prefix_bytes(self) -> int:
        return sum(k.nbytes + v.nbytes for layers in self._prefixes.values() for k, v in layers)

    def _classify(
        self, tree: TokenTree, asked: list[tuple[Classify, list[int], int]]
    ) -> list[Classified]:
        rows = tree.logits([node for _, _, node in asked])
        return [
            classified(logits.float().cpu(), option_tokens(self._tokenizer, request.options))
            for (request, _, _), logits in zip(asked, rows, strict=True)
        ]

    def _generate(
        self, tree: TokenTree, asked: list[tuple[Generate, list[int], int]]
    ) -> list[Generated]:
        decodings = [
            _Decoding(
                request, rest, self._tokenizer.encode(request.draft, add_special_tokens=False), node
            )
            for request, rest, node in asked
        ]
        while active := [decoding for decoding in decodings if decoding.open]:
            guesses = [guess(d.answer, d.draft, d.prompt) for d in active]
            chains = [
                [d.node, *tree.extend(d.node, tokens)]
                for d, tokens in zip(active, guesses, strict=True)
            ]
            logits = tree.logits([node for chain in chains for node in chain])
            for decoding, tokens, rows in zip(
                active, guesses, torch.split(logits, [len(c) for c in chains]), strict=True
            ):
                self._accept(tree, decoding, tokens, rows)
        return [
            Generated(d.text, not d.ended, Usage(output_tokens=len(d.answer))) for d in decodings
        ]

    def _accept(
        self, tree: TokenTree, decoding: _Decoding, guessed: list[int], rows: torch.Tensor
    ) -> None:
        """Takes the model's own tokens for as long as they agree with the guess, and one more."""
        temperature = decoding.request.temperature
        empty = self._tokenizer.encode(decoding.request.empty_answer, add_special_tokens=False)
        for expected, logits in zip([*guessed, None], rows, strict=True):
            discouraged = discouraged_tokens(
                decoding.request, decoding.answer, decoding.text, self._ends, empty
            )
            logits[discouraged] -= decoding.request.end_penalty
            token = int(
                (logits / temperature).softmax(0).multinomial(1) if temperature else logits.argmax()
            )
            decoding.answer.append(token)
            text = self._tokenizer.decode(decoding.answer, skip_special_tokens=True)
            decoding.text, stopped = cut_at_stop(text, decoding.request.stop)
            decoding.ended = stopped or token in self._ends
            if not decoding.open:
                return
            [decoding.node] = tree.extend(decoding.node, [token])
            if token != expected:
                return
