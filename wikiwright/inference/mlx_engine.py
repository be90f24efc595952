"""The mlx-lm engine. Create and use it on one thread."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import mlx.core as mx
from mlx_lm import load
from mlx_lm.generate import BatchGenerator
from mlx_lm.sample_utils import make_sampler

from wikiwright.errors import BadAnswerError, ModelLoadError
from wikiwright.inference.engine import Classified, Classify, Generate, Generated, Usage
from wikiwright.inference.mlx_adapters import AdapterSwitch
from wikiwright.inference.mlx_prefixes import Cache, PrefixSnapshots
from wikiwright.inference.stopping import cut_at_stop
from wikiwright.inference.tokens import option_tokens, split_prompt

PREFIX_LIMIT_BYTES = 2**30
_DECODE_BATCH = 8  # each answer being decoded holds its own copy of the prefix


@dataclass
class _Sequence:
    """A prompt read up to its last token, and what the model has answered so far."""

    cache: Cache
    last_token: int
    prompt_tokens: int
    cached_tokens: int
    output: list[int] = field(default_factory=list)
    ended: bool = False

    def usage(self, seconds: float) -> Usage:
        return Usage(1, self.prompt_tokens, self.cached_tokens, len(self.output), seconds)


class MlxEngine:
    serves_adapters = True

    def __init__(self, model_name: str, prefix_limit_bytes: int = PREFIX_LIMIT_BYTES) -> None:
        self.name = model_name
        self._model, self._tokenizer, config = load(model_name, return_config=True)
        if not self._tokenizer.has_chat_template:
            raise ModelLoadError(
                f"The model {model_name} has no chat template. "
                "Set WIKIWRIGHT_MODEL to its instruction-tuned variant."
            )
        if mx.default_device() == mx.cpu:
            # MLX's CPU build hands only float32 products to BLAS.
            self._model.set_dtype(mx.float32)
        self._context = config.get("text_config", config).get("max_position_embeddings")
        self._adapters = AdapterSwitch(self._model)
        self.prefixes = PrefixSnapshots(self._model, prefix_limit_bytes)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        return [self._classify(request) for request in requests]

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        answers: dict[int, Generated] = {}
        for adapter in dict.fromkeys(request.adapter for request in requests):
            places = [place for place, request in enumerate(requests) if request.adapter == adapter]
            for start in range(0, len(places), _DECODE_BATCH):
                batch = places[start : start + _DECODE_BATCH]
                generated = self._generate_batch([requests[place] for place in batch])
                answers.update(zip(batch, generated, strict=True))
        return [answers[place] for place in range(len(requests))]

    def _classify(self, request: Classify) -> Classified:
        started = time.perf_counter()
        spellings = option_tokens(self._tokenizer, request.options)
        if not all(spellings):
            raise BadAnswerError("Two options begin with the same token. Reword the options.")
        sequence = self._read(request, room=1)
        logits = self._model(mx.array([[sequence.last_token]]), cache=sequence.cache)
        logits = logits[0, -1].astype(mx.float32)
        scores = mx.stack([mx.logsumexp(logits[mx.array(tokens)]) for tokens in spellings])
        probabilities = mx.softmax(scores)
        if mx.isnan(probabilities).any():
            raise BadAnswerError(f"{self.name} gave no usable probabilities. Try another model.")
        return Classified(
            tuple(map(float, probabilities)), sequence.usage(time.perf_counter() - started)
        )

    def _generate_batch(self, requests: Sequence[Generate]) -> list[Generated]:
        started = time.perf_counter()
        # Prompts are read one by one, as padding them to one length would waste work. Decoding
        # waits on memory and not on arithmetic, so that is the part worth batching.
        sequences = [self._read(request, request.max_tokens) for request in requests]
        self._decode(requests, sequences)
        share = (time.perf_counter() - started) / len(requests)
        return [
            Generated(self._text(request, sequence)[0], not sequence.ended, sequence.usage(share))
            for request, sequence in zip(requests, sequences, strict=True)
        ]

    def _decode(self, requests: Sequence[Generate], sequences: list[_Sequence]) -> None:
        end_tokens = [[token] for token in self._tokenizer.eos_token_ids]
        with closing(BatchGenerator(self._model, stop_tokens=end_tokens)) as generator:
            uids = generator.insert(
                [[sequence.last_token] for sequence in sequences],
                max_tokens=[request.max_tokens for request in requests],
                caches=[sequence.cache for sequence in sequences],
                samplers=[make_sampler(request.temperature) for request in requests],
            )
            running = dict(zip(uids, zip(requests, sequences, strict=True), strict=True))
            while responses := generator.next_generated():
                for response in responses:
                    request, sequence = running[response.uid]
                    sequence.output.append(response.token)
                    # Stop strings are sought in the text, as they needn't align with tokens.
                    stopped = bool(request.stop) and self._text(request, sequence)[1]
                    sequence.ended = stopped or response.finish_reason == "stop"
                    if stopped and response.finish_reason is None:
                        generator.remove([response.uid])

    def _read(self, request: Generate | Classify, room: int) -> _Sequence:
        prefix, rest = split_prompt(self._tokenizer, request.chat)
        length = len(prefix) + len(rest)
        if self._context and length + room > self._context:
            raise BadAnswerError(
                f"This call needs {length + room} tokens and {self.name} holds {self._context}. "
                "Use a model with a longer context."
            )
        self._adapters.use(request.adapter)
        checksum = request.adapter.checksum if request.adapter else ""
        cache, reused = self.prefixes.state_after(checksum, prefix, rest[:-1])
        return _Sequence(cache, rest[-1], length, reused)

    def _text(self, request: Generate, sequence: _Sequence) -> tuple[str, bool]:
        tokens = [token for token in sequence.output if token not in self._tokenizer.eos_token_ids]
        return cut_at_stop(self._tokenizer.decode(tokens, skip_special_tokens=True), request.stop)
