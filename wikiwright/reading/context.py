"""The context pack: what the wiki knows that bears on a question, cited and within a budget."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from textwrap import shorten

from wikiwright.errors import WikiwrightError
from wikiwright.reading.answers import Answer, rank_parts
from wikiwright.reading.index.page_index import Fact, Source
from wikiwright.reading.index.reply_parts import Part
from wikiwright.reading.ranking import Meanings, rank_by_meaning
from wikiwright.reading.relevance import SEARCH_HITS, rank_facts, unknown_words
from wikiwright.reading.search_terms import keywords
from wikiwright.reading.wiki import Wiki
from wikiwright.transcripts.own_output import SIGNATURE

DEFAULT_BUDGET = 5000
SMALLEST_BUDGET = 200
NOTHING_ON_FILE = "Nothing on file about that."
_ONLY_A_TYPE = re.compile(r"type: [^;]*")
_STEP = re.compile(r"\d+[.)] ")
_SOURCES_PER_FACT = 2
_MISFITS = 12  # passed over for their size before the pack counts as full
# The share of a budget that statements may take before the notes have had theirs.
_BEFORE_NOTES = 0.2


@dataclass(frozen=True)
class Pack:
    text: str
    facts: list[Fact]
    # Citation [n] in the text is sources[n - 1].
    sources: list[Source]
    unknown_words: list[str]
    # Why it was not ranked by meaning, if so.
    notice: str = ""


def build_context(
    wiki: Wiki,
    question: str,
    budget: int = DEFAULT_BUDGET,
    unverified: Callable[[], list[str]] = list,
) -> Pack:
    """A pack whose text, with a final line break, takes at most `budget` bytes of UTF-8.

    `unverified` gives lines from the transcripts, for when the articles have too little.
    """
    if budget < SMALLEST_BUDGET:
        raise WikiwrightError(f"That budget holds nothing. Give {SMALLEST_BUDGET} bytes or more.")
    unknown = unknown_words(wiki, question)
    meanings = rank_by_meaning(wiki, question, SEARCH_HITS) if keywords(question) else Meanings()
    ranked = _distinct(rank_facts(wiki, question, meanings))
    parts = rank_parts(wiki, question, meanings, unknown)
    is_found = bool(parts) or not all(_ONLY_A_TYPE.fullmatch(fact.text) for fact in ranked)
    notice = f"\n({shorten(meanings.notice, budget // 4, placeholder='…')})" * bool(meanings.notice)
    room = budget - len(notice.encode())
    has_gaps = unknown or not is_found
    extra = _fitting(unverified(), room // (2 if is_found else 1) - 40) if has_gaps else ""
    pack = Pack(NOTHING_ON_FILE, [], [], unknown)
    if is_found:
        pack = _filled(wiki, ranked, parts, unknown, room - len(extra.encode()))
    return replace(pack, text=pack.text + extra + notice, notice=meanings.notice)


def _filled(
    wiki: Wiki,
    ranked: list[Fact],
    parts: list[tuple[Answer, Part]],
    unknown: list[str],
    budget: int,
) -> Pack:
    listings = wiki.index.listings({fact.stem for fact in (*ranked, *(a.note for a, _ in parts))})
    packer = _Packer({stem: listing.title for stem, listing in listings.items()}, unknown)
    if parts:
        best, part = parts[0]
        packer.take_answer(best, budget)
        packer.take_answer(best.taking(part), budget)
        # The best note may be the wrong one, and would fill the pack alone.
        if rival := next((other.taking(p) for other, p in parts if other != best), None):
            packer.take_answer(rival, budget)
        packer.take_facts(ranked, min(budget, packer.size + budget * _BEFORE_NOTES))
        packer.take_answer(replace(packer.so_far(best), is_as_shown=True), budget)
    for answer, part in parts:
        packer.take_answer(packer.so_far(answer).taking(part), budget)
    packer.take_facts(ranked, budget)
    return packer.pack


class _Packer:
    """Takes what leaves the pack under a number of bytes, and passes over the rest."""

    def __init__(self, titles: Mapping[str, str], unknown: list[str]) -> None:
        self._titles, self._unknown = titles, unknown
        self._facts: list[Fact] = []
        self._answers: dict[Fact, Answer] = {}
        self.pack = Pack(
            "What is on file doesn't fit this budget. Give a larger one.", [], [], unknown
        )

    @property
    def size(self) -> int:
        return len(self.pack.text.encode())

    def so_far(self, answer: Answer) -> Answer:
        return self._answers.get(answer.note, answer)

    def take_answer(self, answer: Answer, limit: float) -> None:
        self._take(self._facts, self._answers | {answer.note: answer}, limit)

    def take_facts(self, ranked: list[Fact], limit: float) -> None:
        misfits = 0
        for fact in (fact for fact in ranked if fact not in self._facts):
            pages = {taken.stem for taken in self.pack.facts}
            if pages and _ONLY_A_TYPE.fullmatch(fact.text) and fact.stem not in pages:
                continue
            misfits += not self._take([*self._facts, fact], self._answers, limit)
            if misfits == _MISFITS:
                return

    def _take(self, facts: list[Fact], answers: dict[Fact, Answer], limit: float) -> bool:
        notes = (answer.fact for answer in answers.values())
        larger = _render([*notes, *facts], self._titles, self._unknown)
        if fits := len(larger.text.encode()) < limit:
            self.pack, self._facts, self._answers = larger, facts, answers
        return fits


def _fitting(lines: list[str], budget: int) -> str:
    text = heading = "\n## Unverified, from the transcripts"
    for line in lines:
        text += f"\n{line}" if len(f"{text}\n{line}".encode()) <= budget else ""
    return "" if text == heading else text


def source_line(label: int | str, source: Source) -> str:
    title = source.title if len(source.title) <= 40 else f"{source.title[:39]}…"
    return " ".join(filter(None, (f"[{label}]", source.date, f"conv:{source.id}", title)))


def _distinct(ranked: list[Fact]) -> list[Fact]:
    """One statement is often filed under several things. It is given once."""
    # If any page has moved it to History, it must not pass for current.
    superseded = {(f.text.partition(": ")[2], f.sources): f for f in ranked if f.kind == "history"}
    distinct: dict[tuple[str, str], Fact] = {}
    for fact in ranked:
        fact = superseded.get((fact.text, fact.sources), fact)
        # An infobox, or an uncited line, may mean nothing away from its page.
        place = "" if fact.sources else fact.stem
        if fact.text:
            distinct.setdefault((place, fact.text), fact)
    # A page whose sentences all went to other pages isn't worth a heading for its type alone.
    speaking = {fact.stem for fact in distinct.values() if fact.kind != "infobox"}
    return [
        fact
        for fact in distinct.values()
        if fact.stem in speaking or fact is ranked[0] or not _ONLY_A_TYPE.fullmatch(fact.text)
    ]


def _render(facts: list[Fact], titles: Mapping[str, str], unknown: list[str]) -> Pack:
    numbers: dict[str, tuple[int, Source]] = {}

    def bullet(fact: Fact, page: str = "") -> str:
        latest = sorted(fact.sources, key=lambda source: source.date)[-_SOURCES_PER_FACT:]
        cited = (numbers.setdefault(s.id, (len(numbers) + 1, s))[0] for s in latest)
        line, *answer = fact.text.split("\n")
        opening = f"{fact.section}, " if answer else ""
        line = f"- {page}{opening}{line}" + "".join(f" [{number}]" for number in cited)
        return "\n".join([line, *(f"  > {quoted}" for quoted in answer)])

    pages: dict[str, list[Fact]] = {}
    for fact in facts:
        if fact.kind != "history":
            pages.setdefault(fact.stem, []).append(fact)
    lines = []
    for stem, current in pages.items():
        infobox = "".join(f" ({fact.text})" for fact in current if fact.kind == "infobox")
        lines.append(f"## {titles[stem]}{infobox}")
        lines += [bullet(fact) for fact in _by_date(f for f in current if f.kind == "current")]
        lines += [bullet(fact) for fact in current if fact.kind == "note"]
    if history := _by_date(fact for fact in facts if fact.kind == "history"):
        lines += ["## No longer true", *(bullet(f, f"{titles[f.stem]}: ") for f in history)]
    # An import knows a pack by these lines, and leaves it out.
    lines += ["## Sources", *([source_line(*each) for each in numbers.values()] or [SIGNATURE])]
    if unknown:
        lines.append(shorten(f"No article mentions: {', '.join(unknown)}", 80, placeholder="…"))
    return Pack("\n".join(lines), facts, [source for _, source in numbers.values()], unknown)


def _by_date(facts: Iterable[Fact]) -> list[Fact]:
    """Steps, and whatever else has no date, keep their page's order."""

    def order(fact: Fact) -> tuple[str, int]:
        dates = () if _STEP.match(fact.text) else (source.date for source in fact.sources)
        return max(dates, default=""), fact.position

    return sorted(facts, key=order)
