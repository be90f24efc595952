"""What a step is given: its job, the ledger to read, and a model that remembers its answers."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Concatenate, ParamSpec, TypeAlias, TypeVar, cast
from weakref import WeakKeyDictionary

from wikiwright.errors import BadAnswerError
from wikiwright.inference.decoding.options import trusted
from wikiwright.inference.embedding import Embedder, load_embedder
from wikiwright.inference.engine import Chat, Classify, Engine, Usage
from wikiwright.inference.prompting.calibration import calibrate, leaning, pick, shipped_threshold
from wikiwright.inference.prompting.prompts import load_prompt
from wikiwright.inference.weights.identity import weights_of
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.knowledge import answers
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import Job, NewJob
from wikiwright.names import stable_id
from wikiwright.tasks.serving import Voice
from wikiwright.vault.policy.meta_pages import Policy

# A step's writes. They run in the transaction that finishes its job, and so land once.
Effect: TypeAlias = Callable[[Connection], None]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Value = TypeVar("Value", str, list[float])

_RETRY_TEMPERATURE = 0.7
_calibrating = threading.Lock()
_loading = threading.Lock()
# A threshold never changes, so each ledger is asked for it once.
_thresholds: WeakKeyDictionary[Pool, dict[tuple[str, str, str], float]] = WeakKeyDictionary()


def nothing(conn: Connection) -> None:
    """The effect of a step that found nothing to record."""


def spawn(*jobs: NewJob) -> Effect:
    def effect(conn: Connection) -> None:
        add_jobs(conn, jobs)

    return effect


def answer_key(model: str, voice: Voice, fields: Mapping[str, str], options: Sequence[str]) -> str:
    chat = voice.template.chat(fields)
    return stable_id(
        model + voice.checksum, voice.template.hash, chat.system, chat.question, *options, length=32
    )


class Work:
    """One job's context. It is also the `Model` that the stages call."""

    def __init__(
        self,
        pool: Pool,
        job: Job,
        engine: Engine,
        adapted: Callable[[], Mapping[str, Voice]] = dict,
        embedder: str | None = None,
    ) -> None:
        self.pool = pool
        self.job = job
        self.engine = engine
        self._read_adapted = adapted
        self._embedder = embedder
        self.usage = Usage()
        self.messages: set[str] = set()
        self.claims: set[str] = set()

    def read(
        self,
        query: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Runs a ledger function on a borrowed connection, so that no model call holds one."""
        with self.pool.connection() as conn:
            return query(conn, *args, **kwargs)

    @cached_property
    def policy(self) -> Policy:
        return self.read(answers.read_policy)

    @cached_property
    def adapted(self) -> Mapping[str, Voice]:
        """The prompts that an adapter answers. Read once, so that a job sees one choice."""
        return self._read_adapted()

    def write(self, prompt: str, /, *, draft: str = "", **fields: str) -> str:
        voice = self._voice(prompt)
        template = voice.template

        def ask(chat: Chat) -> str:
            temperature = _RETRY_TEMPERATURE if self.job.fresh else 0.0
            [answer] = self.engine.generate([voice.generation(chat, draft, temperature)])
            self.usage += answer.usage
            text = answer.text.replace("\0", "").strip()
            if not answer.truncated:
                return text
            if template.may_be_cut:
                return text.rpartition(";" if ";" in text else " ")[0]
            # The lines before the last are whole, and each is checked by itself.
            if whole := text.rpartition("\n")[0]:
                return whole
            raise BadAnswerError(f"The answer ran past {template.max_tokens} tokens.")

        return self._remembered(voice, fields, (), ask)

    def lean(self, prompt: str, /, **fields: str) -> float:
        voice = self._voice(prompt)
        threshold, template = self._threshold(voice), voice.template
        shares = self.weigh(prompt, template.options, **fields)
        return voice.weight * (leaning(template, shares) - threshold)

    def choose(self, prompt: str, /, **fields: str) -> str:
        voice = self._voice(prompt)
        threshold, template = self._threshold(voice), voice.template
        return pick(template, self.weigh(prompt, template.options, **fields), threshold)

    @property
    def embedder(self) -> Embedder:
        with _loading:
            return load_embedder(self._embedder)

    def nearness(self, text: str, others: Sequence[str]) -> list[float]:
        return self.embedder.nearness(text, others)

    def weigh(self, prompt: str, options: Sequence[str], /, **fields: str) -> list[float]:
        voice = self._voice(prompt)

        def ask(chat: Chat) -> list[float]:
            [answer] = self.engine.classify([Classify(chat, tuple(options), voice.adapter)])
            self.usage += answer.usage
            if not all(0 <= probability <= 1 for probability in answer.probabilities):
                raise BadAnswerError("A probability in the answer is not between 0 and 1.")
            return list(trusted(answer, self.engine.name))

        return self._remembered(voice, fields, options, ask)

    def _voice(self, prompt: str) -> Voice:
        return self.adapted.get(prompt) or Voice(load_prompt(prompt))

    def _remembered(
        self,
        voice: Voice,
        fields: Mapping[str, str],
        options: Sequence[str],
        ask: Callable[[Chat], Value],
    ) -> Value:
        model, template = weights_of(self.engine), voice.template
        chat, key = template.chat(fields), answer_key(model, voice, fields, options)
        stored = None if self.job.fresh else self.read(answers.find_answer, key)
        if stored is not None:
            return cast(Value, stored)
        value = ask(chat)
        answer = answers.Answer(
            key, model, voice.checksum, template.name, fields, chat.question, value
        )
        self.read(answers.store_answer, answer, self.job)
        return value

    def _threshold(self, voice: Voice) -> float:
        known = _thresholds.setdefault(self.pool, {})
        key = (weights_of(self.engine), voice.checksum, voice.template.hash)
        if key not in known:
            with _calibrating:
                known[key] = self._fit(voice, key)
        return known[key]

    def _fit(self, voice: Voice, key: tuple[str, str, str]) -> float:
        threshold = self.read(answers.find_threshold, *key)
        if threshold is None:
            threshold = shipped_threshold(self.engine, voice.template, voice.adapter)
        if threshold is None:
            threshold, usage = calibrate(self.engine, voice.template, voice.adapter)
            self.usage += usage
        self.read(answers.store_threshold, *key, threshold)
        return threshold
