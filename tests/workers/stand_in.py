"""The scripted model, slowed and sabotaged by files in the folder that FLEET_CONTROL names."""

import os
import signal
import time
from pathlib import Path

from tests.scripted_model import ScriptedModel
from wikiwright.errors import BadAnswerError


class StandIn:
    def __init__(self, name):
        self.name = name or "stand-in"
        self._model = ScriptedModel(self.name)
        self._control = Path(os.environ["FLEET_CONTROL"])
        (self._control / f"loaded-{os.getpid()}").touch()

    def generate(self, requests):
        self._misbehave(requests)
        return self._model.generate(requests)

    def classify(self, requests):
        self._misbehave(requests)
        return self._model.classify(requests)

    def _misbehave(self, requests):
        if self._asked_about("kill", requests):
            os.kill(os.getpid(), signal.SIGKILL)
        if self._asked_about("refuse", requests):
            raise BadAnswerError("The model refused.")
        if self._asked_about("crash", requests):
            raise ValueError(requests[0].chat.question)
        while self._read("hold"):
            (self._control / f"holding-{os.getpid()}").touch()
            time.sleep(0.05)
        latency = float(self._read("latency") or 0)
        for _ in requests:
            time.sleep(latency)
            with (self._control / "calls").open("a") as calls:
                calls.write(f"{time.time()}\n")

    def _asked_about(self, switch, requests):
        word = self._read(switch)
        return word and any(word in request.chat.question for request in requests)

    def _read(self, switch):
        try:
            return (self._control / switch).read_text()
        except FileNotFoundError:
            return ""
