import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from wikiwright.errors import BadAnswerError, EngineUnavailableError
from wikiwright.inference import batching as batching_module
from wikiwright.inference.batching import BatchingEngine
from wikiwright.inference.engine import (
    Adapter,
    Chat,
    Classified,
    Classify,
    Generate,
    Generated,
    Usage,
)

PATIENT = 60  # seconds: a batch leaves only when it is full


class Echo:
    def __init__(self, name="echo"):
        self.name = name
        self.batches = []
        self.threads = {threading.get_ident()}

    def generate(self, requests):
        questions = self._record(requests)
        if "bad" in questions:
            raise BadAnswerError("bad")
        if "down" in questions:
            raise EngineUnavailableError("down")
        return [Generated(text.upper(), False, Usage(1)) for text in questions if text != "lost"]

    def classify(self, requests):
        return [Classified((1.0, 0.0), Usage(1)) for _ in self._record(requests)]

    def _record(self, requests):
        self.threads.add(threading.get_ident())
        self.batches.append([request.chat.question for request in requests])
        return self.batches[-1]


def batching(**options):
    made = []
    engine = BatchingEngine(lambda: made.append(Echo()) or made[0], **options)
    return engine, made[0]


def ask(question, system="system"):
    return Generate(Chat(system, (), question), 5)


def concurrently(engine, questions):
    with closing(engine), ThreadPoolExecutor(len(questions)) as pool:
        calls = [pool.submit(engine.generate, [ask(question)]) for question in questions]
        return [call.exception() or call.result()[0].text for call in calls]


def test_concurrent_callers_share_a_batch_on_the_thread_that_loaded_the_model():
    engine, model = batching(max_batch=3, wait_seconds=PATIENT)

    assert concurrently(engine, ["a", "b", "c"]) == ["A", "B", "C"]
    assert [sorted(batch) for batch in model.batches] == [["a", "b", "c"]]
    assert len(model.threads) == 1
    assert threading.get_ident() not in model.threads


def test_a_batch_leaves_as_soon_as_every_caller_is_waiting():
    engine, model = batching(wait_seconds=24 * 3600)
    engine.callers = 2

    assert concurrently(engine, ["a", "b"]) == ["A", "B"]
    assert [sorted(batch) for batch in model.batches] == [["a", "b"]]


def test_batches_hold_one_prefix_and_answers_keep_their_order():
    engine, model = batching(max_batch=2)

    answers = engine.generate([ask("a"), ask("b", "other"), ask("c"), ask("d")])

    assert [answer.text for answer in answers] == ["A", "B", "C", "D"]
    assert model.batches == [["a", "c"], ["b"], ["d"]]


def test_verbs_are_not_mixed():
    engine, model = batching(max_batch=2, wait_seconds=0.2)
    with ThreadPoolExecutor() as pool:
        vote = pool.submit(engine.classify, [Classify(Chat("system", (), "a"), ("yes", "no"))])
        text = pool.submit(engine.generate, [ask("b")])

    assert (vote.result()[0].probabilities, text.result()[0].text) == ((1.0, 0.0), "B")
    assert sorted(model.batches) == [["a"], ["b"]]


@pytest.mark.parametrize(("question", "error"), [("bad", BadAnswerError), ("lost", ValueError)])
def test_a_bad_request_fails_only_its_caller(question, error):
    engine, _ = batching(max_batch=3, wait_seconds=PATIENT)

    first, failed, last = concurrently(engine, ["a", question, "c"])

    assert (first, last) == ("A", "C")
    assert isinstance(failed, error)


def test_a_server_that_is_down_is_not_asked_once_per_request():
    engine, model = batching(max_batch=2, wait_seconds=PATIENT)

    outcomes = concurrently(engine, ["a", "down"])

    assert all(isinstance(outcome, EngineUnavailableError) for outcome in outcomes)
    assert len(model.batches) == 1


def test_a_closed_engine_refuses_work():
    engine, _ = batching()
    assert engine.generate([]) == []
    engine.close()

    with pytest.raises(EngineUnavailableError):
        engine.generate([ask("a")])


def test_adapters_and_very_unequal_lengths_are_not_mixed():
    engine, model = batching()
    tuned = replace(ask("tuned"), adapter=Adapter("abc", Path("abc")))
    long, longer = "x" * 900, "y" * 2000

    engine.generate([ask("a"), tuned, ask(long), ask("b" * 150), ask(longer), tuned])

    assert model.batches == [["a", "b" * 150], ["tuned", "tuned"], [long, longer]]


def test_the_worker_batches_only_while_its_own_timings_say_that_it_pays(monkeypatch):
    engine, model = batching(max_batch=4, wait_seconds=0)
    machine = SimpleNamespace(now=0.0, batched_call_seconds=None)
    clock = SimpleNamespace(perf_counter=lambda: machine.now, monotonic=time.monotonic)
    monkeypatch.setattr(batching_module, "time", clock)

    def timed(requests):
        machine.now += len(requests) * machine.batched_call_seconds if len(requests) > 1 else 1
        return Echo.generate(model, requests)

    def share_batched(batched_call_seconds):
        machine.batched_call_seconds = batched_call_seconds
        for _ in range(2):
            model.batches.clear()
            for _ in range(20):
                engine.generate([ask("a")] * 20)
        return sum(len(batch) for batch in model.batches if len(batch) > 1) / 400

    model.generate = timed
    assert share_batched(1.8) < 0.1
    assert share_batched(0.4) > 0.9
