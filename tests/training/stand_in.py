"""A scripted model that serves adapters. An adapter's config names the rules that it follows."""

import json
import re

from tests.scripted_model import ScriptedModel
from wikiwright.errors import BadAnswerError
from wikiwright.inference.prompting.prompts import load_prompt

LINE = re.compile(r"^\[(\w+)\] \(([0-9a-f-]{36})\) (.*)$", re.MULTILINE)


def _segmented(question):
    chunks = []
    for _, uuid, text in LINE.findall(question):
        if not chunks or text.startswith("Now"):
            chunks.append({"start_message_uuid": uuid, "label": f"About {text.split()[-1]}"})
        chunks[-1]["end_message_uuid"] = uuid
    return f"```json\n{json.dumps({'chunks': chunks})}\n```"


def _triaged(question):
    cases = load_prompt("triage").cases
    asked = question.partition("\nIs it a")[0].removeprefix("Message: ")
    return next((case["answer"] for case in cases if case["message"] == asked), "nothing")


SKILLS = {
    "lamps": lambda question: (re.findall(r"\w+ Lamp", question) or ["none"])[0] + " | Home",
    "blind": lambda question: "none",
    "segmenter": _segmented,
    "triage": _triaged,
}


class Adaptable(ScriptedModel):
    serves_adapters = True

    def __init__(self, name=None):
        super().__init__(name)
        self.adapted = []
        self._skills = {}

    def generate(self, requests):
        return super().generate(self._noted(requests))

    def classify(self, requests):
        return super().classify(self._noted(requests))

    def _noted(self, requests):
        for request in requests:
            if request.adapter:
                config = json.loads((request.adapter.folder / "adapter_config.json").read_text())
                if config["skill"] not in SKILLS:
                    raise BadAnswerError("The adapter won't load.")
                self._skills[request.chat] = SKILLS[config["skill"]]
                self.adapted.append(request.chat)
        return requests

    def _answer(self, chat):
        skill = self._skills.pop(chat, None)
        return skill(chat.question) if skill else super()._answer(chat)


class Halfway(Adaptable):
    """Its base finds about half of the names."""

    def __init__(self, name=None):
        super().__init__(name)
        self.rules["subjects"] = lambda text: SKILLS["lamps" if len(text) % 2 else "blind"](text)
