"""A rule-based stand-in for a model. It tests the pipeline's logic and says nothing of quality.

It understands sentences such as "I own a Brannock Kettle. It is blue. I sold the Brannock Kettle."
"""

import re

from wikiwright.inference.engine import Classified, Generated, Usage
from wikiwright.inference.prompts import load_prompt, prompt_names

_NAME = re.compile(r"\b(?!(?:The|I|My|It|What|How|Is|Can)\b)[A-Z][\w-]*(?: [A-Z0-9][\w-]*)*")
_VERBS = {"own": "owns", "like": "likes", "use": "uses", "have": "has", "am": "is"}


def _lines(question):
    return [line.partition(": ")[2] or line for line in question.split("\n")]


def _third_person(text):
    text = re.sub(r"^I (\w+)", lambda m: f"The user {_VERBS.get(m[1], m[1])}", text)
    return re.sub(r"\bmy\b", "their", re.sub(r"^My\b", "The user's", text))


def _heading(text):
    return "Problems" if re.search("leaks|broke", text) else "Features"


def _same(question):
    longer, shorter = _quoted(question.casefold())
    return longer.replace(" ", "").endswith(shorter.replace(" ", ""))


def _field(question):
    return (re.findall(r"\$\d+", question) or ["none"])[0]


def _quoted(question):
    return re.findall(r'"(.*?)"(?= |\?|\n|$)', question)


def _still_true(question):
    old, _, new = question.partition("\n")[0].partition(" Then this happened: ")
    return not ("owns" in old and "sold" in new)


def _joined(text):
    first, *others = (sentence.split() for sentence in text.removesuffix(".").split(". "))
    shared = next(n for n, word in enumerate(first) if any(o[n] != word for o in others))
    return " and ".join(" ".join(words) for words in [first, *(o[shared:] for o in others)]) + "."


_RULES = {
    "segment": lambda q: "Unrelated" not in _lines(q)[1],
    "label": lambda q: "A chat about some things",
    "ignore": lambda q: False,
    "screen": lambda q: bool(re.match(r"(I|My|It|The) ", _quoted(q)[0])),
    "refer": lambda q: (_NAME.findall(q) or ["none"])[0],
    "claim": _third_person,
    "support": lambda q: True,
    "extract": lambda q: "; ".join(_NAME.findall(q)) or "none",
    "domain": lambda q: "none",
    "same": _same,
    "explain": lambda q: True,
    "type": lambda q: "appliance",
    "section": lambda q: _heading(_lines(q)[0]) == _quoted(q)[-1],
    "heading": _heading,
    "outdated": _still_true,
    "owned": lambda q: "sold" not in q,
    "field": _field,
    "tighten": _joined,
    "lead": lambda q: " is the user's " in q,
    "focus": lambda q: max(_NAME.findall(q) or ["none"], key=len),
    "relation": lambda q: "battery" if "runs on" in q else "none",
}


class ScriptedModel:
    def __init__(self, name=None):
        self.name = name or "scripted"
        self.rules = dict(_RULES)
        self.asked = []
        self._prompts = {
            p.chat(p.examples[0]).examples: p
            for p in map(load_prompt, prompt_names())
            if p.examples
        }
        self._labels = {
            (p.name, p.chat(case).question): case["answer"] == "Yes"
            for p in self._prompts.values()
            for case in p.cases
        }

    def generate(self, requests):
        answers = [self._answer(request.chat) for request in requests]
        return [
            Generated(text, len(text) > 8 * request.max_tokens, Usage(1, 10, 0, 5))
            for text, request in zip(answers, requests, strict=True)
        ]

    def classify(self, requests):
        return [Classified(self._probabilities(request), Usage(1, 10)) for request in requests]

    def _probabilities(self, request):
        answer = self._answer(request.chat)
        chosen = {True: "Yes", False: "No"}.get(answer, answer)
        rest = 0.1 / (len(request.options) - 1)
        return tuple(0.9 if option == chosen else rest for option in request.options)

    def _answer(self, chat):
        name = self._prompts[chat.examples].name
        if (name, chat.question) in self._labels:
            return self._labels[name, chat.question]
        self.asked.append((name, chat.question))
        return self.rules[name](chat.question)
