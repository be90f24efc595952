"""Answering from a context pack. The model words the answer and code finds its citations."""

import re
from dataclasses import dataclass

import snowballstemmer

from wikiwright.errors import BadAnswerError
from wikiwright.inference.engine import Engine, Generate
from wikiwright.inference.prompting.prompts import load_prompt
from wikiwright.reading.context import Pack
from wikiwright.reading.index.page_index import Fact, Source
from wikiwright.reading.search_terms import keywords

UNSUPPORTED = "[not in the wiki]"
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)\s+(?=[A-Z])|\n+")
_DECLINES = re.compile(r"\bnotes (?:don['’]t|do not) (?:say|mention)\b", re.IGNORECASE)
_INVENTED_CITATION = re.compile(r"\s*\[\^?\d+\]")
_SUPPORT = 0.6  # the share of a sentence's words that its cited facts must hold
_FACTS_PER_SENTENCE = 3


@dataclass(frozen=True)
class Answer:
    text: str
    # Citation [n] in the text is sources[n - 1].
    sources: list[Source]


def answer(engine: Engine, question: str, pack: Pack) -> Answer:
    prompt = load_prompt("ask")
    chat = prompt.chat({"notes": "\n".join(map(_note, pack.facts)), "question": question})
    [generated] = engine.generate([Generate(chat, prompt.max_tokens, prompt.stop)])
    sentences = _SENTENCE_BREAK.split(_INVENTED_CITATION.sub("", generated.text).strip())
    if generated.truncated:
        sentences.pop()
    if not any(sentences):
        raise BadAnswerError("The model gave no usable answer. Try `wikiwright context`.")
    numbers: dict[Source, int] = {}
    cited = [_cite(sentence, pack.facts, numbers) for sentence in dict.fromkeys(sentences)]
    return Answer(" ".join(cited), list(numbers))


def _note(fact: Fact) -> str:
    if not fact.sources:
        return f"- {fact.stem.replace('_', ' ')}: {fact.text}"
    date = max(source.date for source in fact.sources)
    opening = "No longer true: " if fact.kind == "history" else ""
    return f"- {opening}{fact.text}" + (f" ({date})" if date else "")


def _cite(sentence: str, facts: list[Fact], numbers: dict[Source, int]) -> str:
    if _DECLINES.search(sentence):
        return sentence
    wanted = _stems(sentence) - {"yes", "no"}
    uncovered = set(wanted)
    backing: list[Fact] = []
    stems = {fact: _stems(_note(fact)) for fact in facts}
    while len(backing) < _FACTS_PER_SENTENCE:
        best = max(facts, key=lambda fact: (len(stems[fact] & uncovered), bool(fact.sources)))
        shared = stems[best] & uncovered
        # One more shared word is chance and not a second source, unless it holds a number.
        if len(shared) < (2 if backing else 1) and not _numbered(shared):
            break
        backing.append(best)
        uncovered -= stems[best]
    invented = _numbered(uncovered).difference(*stems.values())
    if invented or len(uncovered) > (1 - _SUPPORT) * len(wanted):
        return f"{sentence} {UNSUPPORTED}"
    marks = (
        f"[{numbers.setdefault(max(fact.sources, key=lambda s: s.date), len(numbers) + 1)}]"
        if fact.sources
        else f"[{fact.stem.replace('_', ' ')}]"
        for fact in backing
    )
    return " ".join([sentence, *dict.fromkeys(marks)])


def _numbered(words: set[str]) -> set[str]:
    return {word for word in words if re.search(r"\d", word)}


def _stems(text: str) -> set[str]:
    return set(snowballstemmer.stemmer("english").stemWords(keywords(text)))
