"""A rule-based stand-in for a model. It tests the pipeline's logic and says nothing of quality.

It understands sentences such as "I own a Brannock Kettle. It is blue. I sold the Brannock Kettle."
"""

import re

from wikiwright.errors import EngineUnavailableError
from wikiwright.inference.engine import Classified, Generated, Usage
from wikiwright.inference.prompting.prompts import load_prompt, prompt_names

_NAME = re.compile(r"\b(?!(?:The|I|My|It|What|How|Is|Can)\b)[A-Z][\w-]*(?: [A-Z0-9][\w-]*)*")
_VERBS = {
    "own": "owns",
    "like": "likes",
    "use": "uses",
    "have": "has",
    "am": "is",
    "admire": "admires",
    "wonder": "wonders",
}


def _lines(question):
    return [line.partition(": ")[2] or line for line in question.split("\n")]


def _names(question):
    return _NAME.findall(question.partition("\n")[0])


def _third_person(text):
    text = re.sub(r"^I (\w+)", lambda m: f"The user {_VERBS.get(m[1], m[1])}", text)
    return re.sub(r"\bmy\b", "their", re.sub(r"^My\b", "The user's", text))


def _shelve(question):
    text, choices = question.split("\nHeadings: ")
    is_trouble = re.search("leaks|broke", text) and "Problems and fixes" in choices
    return "Problems and fixes" if is_trouble else choices.split("; ")[0]


def _standing(question):
    text, name = question.rpartition(" to the user?")[0].split("\nWhat is ")
    if re.search(rf"(cousin|dentist) {name}|{name} is the user's (cousin|dentist)", text):
        return "person"
    return "other" if "admires" in text else "project" if name.endswith("board") else "owned"


def _same(question):
    longer, shorter = _quoted(question.casefold())
    return longer.replace(" ", "").endswith(shorter.replace(" ", ""))


def _field(question):
    return (re.findall(r"\$\d+", question) or ["none"])[0]


def _quoted(question):
    return re.findall(r'"(.*?)"(?= |\?|\n|$)', question)


def _passage(question):
    return re.search(r"(?m)^Message: (.*)", question)[1]


def _telling(passage):
    sentences = re.split(r"(?<=[.!?]) ", passage)
    return [s for s in sentences if re.match(r"(I|My|It|The) ", s) and not s.endswith("?")]


def _triage(question):
    passage = _passage(question)
    return "fact" if _telling(passage) else "question" if "?" in passage else "nothing"


def _state(question):
    """ "It" is the last thing that the user named."""
    lines = []
    for sentence in _telling(_passage(question)):
        earlier = re.sub(r"(?m)^\w+: ", "", question[: question.rindex(sentence)])
        if names := _NAME.findall(earlier):
            sentence = re.sub(r"^It\b", f"The {names[-1]}", sentence)
        lines.append(f"fact: {_third_person(sentence)}")
    return "\n".join(lines) or "nothing"


def _about(question):
    """Only a question that names something is worth keeping. "What is…" is a passing one."""
    asked = re.search(r"(?m)^User: (.*)", question)[1]
    names = _NAME.findall(asked) or _NAME.findall("".join(re.findall("Earlier: (.*)", question)))
    if "?" not in asked or not names:
        return "chatter"
    heading = " ".join(asked.rstrip("?").split()[-3:])
    return (
        f"{'curious' if asked.startswith('What') else 'doing'} | Crafts | {names[-1]} | {heading}"
    )


def _first_with(cues, otherwise):
    return lambda q: next((key for key, cue in cues.items() if cue in _lines(q)[1]), otherwise)


def _reconcile(question):
    old, new, _ = _lines(question)
    return "outdated" if "owns" in old and "sold" in new else "unrelated"


def _ownership(question):
    return (
        "gone" if "sold" in question else "has" if re.search("owns|bought", question) else "unknown"
    )


def _joined(text):
    first, *others = (sentence.split() for sentence in text.removesuffix(".").split(". "))
    unlike = (n for n, word in enumerate(first) if any(o[n : n + 1] != [word] for o in others))
    if not others or (shared := next(unlike, None)) is None:
        return " ".join(max([first, *others], key=len)) + "."
    rests = [other[shared:] for other in others if other[shared:]]
    return " and ".join(" ".join(words) for words in [first, *rests]) + "."


_RULES = {
    "segment": lambda q: "Unrelated" not in _lines(q)[1],
    "ignore": lambda q: False,
    "secret": lambda q: "nothing",
    "pasted": lambda q: False,
    "triage": _triage,
    "finding": lambda q: "commit" not in q.partition("\n")[0],
    "about": _about,
    "turn": _first_with({"meant": "i meant", "more": "and ", "done": "thanks"}, "new"),
    "ending": _first_with({"solved": "that worked", "failed": "no luck"}, "open"),
    "substance": lambda q: "!" not in q,
    "adjoin": lambda q: "again" in q,
    "defines": lambda q: " is a " in q,
    "state": _state,
    "worth": lambda q: " wonders " not in q,
    "frame": lambda q: "life",
    "when": lambda q: bool(re.search("today|yesterday|ayer", q)),
    "once": lambda q: " paid " in q,
    "verify": lambda q: True,
    "change": lambda q: "sold" in q.partition("\n")[0],
    "support": lambda q: True,
    "subjects": lambda q: f"{'; '.join(_names(q)) or 'none'} | Personal life",
    "file": lambda q: _lines(q)[-1].split("; ")[0],
    "same": _same,
    "type": lambda q: "appliance",
    "shelve": _shelve,
    "standing": _standing,
    "reconcile": _reconcile,
    "ownership": _ownership,
    "fields": lambda q: "price" if "$" in q else "none",
    "field": _field,
    "tighten": _joined,
    "intro": lambda q: _joined(q.partition("\n")[0]),
    "lead": lambda q: " is the user's " in q,
    "focus": lambda q: max(_NAME.findall(q) or ["none"], key=len),
    "relation": lambda q: "battery" if "runs on" in q else "none",
}


class ScriptedModel:
    def __init__(self, name=None):
        self.name = name or "scripted"
        self.rules = dict(_RULES)
        self.asked = []
        self.is_down = False
        self._prompts = {
            p.chat(p.examples[0]).examples: p
            for p in map(load_prompt, prompt_names())
            if p.examples
        }
        self._labels = {
            (p.name, p.chat(case).question): case["answer"]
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
        # Sure enough of a fact that a long message is read too.
        share = 0.985 if "fact" in request.options else 0.9
        is_verified = answer is True and self._prompts[request.chat.examples].name == "verify"
        if is_verified or "outdated" in request.options:
            share = 0.9999  # Past any margin.
        rest = (1 - share) / (len(request.options) - 1)
        return tuple(share if option == chosen else rest for option in request.options)

    def _answer(self, chat):
        if self.is_down:
            raise EngineUnavailableError("The server is down. Start it.")
        name = self._prompts[chat.examples].name
        if (name, chat.question) in self._labels:
            return self._labels[name, chat.question]
        self.asked.append((name, chat.question))
        return self.rules[name](chat.question)
