"""The engine for OpenAI-compatible servers: Ollama, llama.cpp, LM Studio, vLLM."""

import logging
import math
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from wikiwright.errors import BadAnswerError, EngineUnavailableError, ModelLoadError
from wikiwright.inference.decoding.options import LEAST_COVERAGE, PROBE, THINKS_ALOUD
from wikiwright.inference.decoding.stopping import cut_at_stop
from wikiwright.inference.decoding.tokens import USUAL_MARKERS, as_text
from wikiwright.inference.engine import Chat, Classified, Classify, Generate, Generated, Usage

log = logging.getLogger(__name__)

_TIMEOUT = httpx.Timeout(300, connect=10)
_PARALLEL_REQUESTS = 4
_CLASSIFY_TOKENS = 6  # room for a literal answer in quotes or bold
# Not every server takes these, so each is tried once at load and dropped if it is refused.
_THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_LOGPROBS = {"logprobs": True, "top_logprobs": 20}
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_DECORATION = " \t\r\n*_`\"'([▁Ġ"

_Request = TypeVar("_Request")
_Answer = TypeVar("_Answer", Generated, Classified)


class _Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    # Servers that take the thought out of the content put it under one of these.
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def text(self) -> str:
        return _THOUGHT.sub("", self.message.content or "")

    @property
    def is_only_thought(self) -> bool:
        said = self.message
        has_thought = said.reasoning_content or said.reasoning or _THOUGHT.match(said.content or "")
        return bool(has_thought) and not self.text.strip()


class _PromptDetails(BaseModel):
    cached_tokens: int | None = None


class _Counts(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    prompt_tokens_details: _PromptDetails | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None


class _RefusedError(BadAnswerError):
    """The server called the request itself invalid."""


class HttpEngine:
    """Makes a few tiny calls when created, so that a wrong URL, key or model fails at once."""

    def __init__(self, model_name: str, url: str, key: str | None = None) -> None:
        if not url or not model_name:
            raise ModelLoadError(
                "The http engine needs WIKIWRIGHT_ENGINE_URL (for Ollama, "
                "http://localhost:11434/v1) and WIKIWRIGHT_MODEL (a model that server has)."
            )
        self.name = model_name
        base = _base_url(url)
        self._server = f"The model server at {base.netloc.decode()}"
        try:
            # A proxy named in the environment must not get to see transcripts.
            self._client = httpx.Client(
                base_url=base,
                headers={"Authorization": f"Bearer {key.strip()}"} if key else {},
                timeout=_TIMEOUT,
                transport=httpx.HTTPTransport(),
            )
            self._complete(Chat("Reply briefly.", (), "Hello."), 1, {})
            self._extras: dict[str, Any] = {}
            for option, value in _THINKING_OFF.items():
                self._extras |= self._accepted({option: value})
            self._logprobs = self._accepted(_LOGPROBS) or self._accepted(
                _LOGPROBS | {"top_logprobs": 5}
            )
            self._probe()
        except UnicodeEncodeError as error:
            raise ModelLoadError("WIKIWRIGHT_ENGINE_KEY isn't ASCII. Copy it again.") from error
        except (EngineUnavailableError, BadAnswerError) as error:
            raise ModelLoadError(str(error)) from error

    def generate(self, requests: Sequence[Generate]) -> list[Generated]:
        return _in_parallel(self._generate, requests)

    def classify(self, requests: Sequence[Classify]) -> list[Classified]:
        return _in_parallel(self._classify, requests)

    def _probe(self) -> None:
        choice, _ = self._complete(PROBE.chat, _CLASSIFY_TOKENS, self._extras | self._logprobs)
        self._weights(choice, PROBE.options)
        if not (choice.logprobs and choice.logprobs.content):
            log.warning(
                "%s gives no logprobs, so every yes or no counts as certain, and a small model "
                "judges worse. llama.cpp and Ollama give them.",
                self._server,
            )

    def _generate(self, request: Generate) -> Generated:
        options = self._extras | {"temperature": request.temperature}
        if request.stop:
            options["stop"] = list(request.stop[:4])  # the protocol's limit
        choice, usage = self._complete(request.chat, request.max_tokens, options)
        if choice.is_only_thought:
            raise BadAnswerError(f"{self.name} gave a thought and no answer. {THINKS_ALOUD}")
        text, stopped = cut_at_stop(choice.text, request.stop)
        return Generated(text, choice.finish_reason == "length" and not stopped, usage)

    def _classify(self, request: Classify) -> Classified:
        choice, usage = self._complete(
            request.chat, _CLASSIFY_TOKENS, self._extras | self._logprobs
        )
        weights = self._weights(choice, request.options)
        return Classified(tuple(weight / sum(weights) for weight in weights), usage, sum(weights))

    def _weights(self, choice: _Choice, options: Sequence[str]) -> list[float]:
        weights = _logprob_weights(choice, options)
        if sum(weights) < LEAST_COVERAGE:
            weights = _literal_weights(choice.text, options)
        if not any(weights):
            raise BadAnswerError(f"{self.name} answered with none of the options. {THINKS_ALOUD}")
        return weights

    def _accepted(self, options: dict[str, Any]) -> dict[str, Any]:
        try:
            self._complete(Chat("Reply briefly.", (), "Hello."), 1, options)
        except _RefusedError:
            return {}
        return options

    def _complete(
        self, chat: Chat, max_tokens: int, options: dict[str, Any]
    ) -> tuple[_Choice, Usage]:
        body = {
            "model": self.name,
            "messages": as_text(chat, USUAL_MARKERS),
            "max_tokens": max_tokens,
        }
        try:
            response = self._client.post(
                "chat/completions", json=body | {"temperature": 0} | options
            )
        except httpx.RequestError as error:
            raise EngineUnavailableError(
                f"{self._server} did not answer ({type(error).__name__}). "
                "Start it, or correct WIKIWRIGHT_ENGINE_URL."
            ) from error
        self._check_status(response.status_code)
        try:
            completion = _Completion.model_validate_json(response.content)
        except ValidationError:
            # Not chained: the validation error quotes the reply.
            raise BadAnswerError(
                f"{self._server} did not send a chat completion. "
                "Check that WIKIWRIGHT_ENGINE_URL is its OpenAI-compatible address."
            ) from None
        choice, counts = completion.choices[0], completion.usage or _Counts()
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise BadAnswerError(f"{self.name} refused to answer. Retry with another model.")
        cached = (counts.prompt_tokens_details or _PromptDetails()).cached_tokens or 0
        return choice, Usage(1, counts.prompt_tokens, cached, counts.completion_tokens)

    def _check_status(self, status: int) -> None:
        # Error bodies are left out, since servers echo the prompt in them.
        answered = f"{self._server} answered HTTP {status}."
        if status in (400, 413, 422):
            raise _RefusedError(
                f"{answered} Check that it has the model {self.name} and that its context "
                "length is at least 4,096 tokens; its log has the details."
            )
        if status in (401, 403):
            raise EngineUnavailableError(f"{answered} Set WIKIWRIGHT_ENGINE_KEY to its key.")
        if status in (404, 405) or 300 <= status < 400:
            raise EngineUnavailableError(
                f"{answered} Check that it has the model {self.name}, and that "
                "WIKIWRIGHT_ENGINE_URL is its OpenAI-compatible address, usually ending in /v1."
            )
        if status >= 400:
            raise EngineUnavailableError(f"{answered} It is busy or failing; see its log.")


def _base_url(url: str) -> httpx.URL:
    problem = ModelLoadError(
        "WIKIWRIGHT_ENGINE_URL isn't a web address. Write it like http://localhost:11434/v1."
    )
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise problem from error
    if base.scheme not in ("http", "https") or not base.host:
        raise problem
    return base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


def _in_parallel(
    answer: Callable[[_Request], _Answer], requests: Sequence[_Request]
) -> list[_Answer]:
    started = time.perf_counter()
    with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
        answers = list(pool.map(answer, requests))
    elapsed = time.perf_counter() - started
    return [
        replace(one, usage=replace(one.usage, seconds=elapsed / len(answers))) for one in answers
    ]


def _logprob_weights(choice: _Choice, options: Sequence[str]) -> list[float]:
    """The probability of each option at the first token that is more than decoration."""
    weights = [0.0] * len(options)
    tokens = (choice.logprobs or _Logprobs()).content or []
    first = next((token for token in tokens if token.token.strip(_DECORATION)), None)
    for candidate in (first.top_logprobs or []) if first else []:
        start = candidate.token.strip(_DECORATION).casefold()
        folded = [option.casefold() for option in options]
        matches = [index for index, option in enumerate(folded) if option == start] or [
            index for index, option in enumerate(folded) if start and option.startswith(start)
        ]
        if len(matches) == 1 and candidate.logprob is not None:
            weights[matches[0]] += math.exp(min(candidate.logprob, 0))
    return weights


def _literal_weights(text: str, options: Sequence[str]) -> list[float]:
    answer = text.lstrip(_DECORATION)
    said = [option for option in options if re.match(rf"{re.escape(option)}(?!\w)", answer, re.I)]
    return [float(option == max(said, key=len, default=None)) for option in options]
