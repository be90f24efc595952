"""The brief: what an assistant should know before it starts work, for a project or the person."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from wikiwright.domain.pages import ABOUT_ME, ME
from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.reading.context import NOTHING_ON_FILE, SMALLEST_BUDGET
from wikiwright.reading.index.indexing import describe_infobox
from wikiwright.reading.index.page_index import Fact
from wikiwright.reading.wiki import Wiki
from wikiwright.transcripts.own_output import SIGNATURE
from wikiwright.transcripts.projects import project_name

DEFAULT_BUDGET = 3000

_PINNED, _ABOUT, _RULES, _STACK = "Pinned", "About", "Rules", "Stack"
_DECISIONS, _PROBLEMS, _RECENT, _OTHER = "Decisions", "Open problems", "Recent changes", "Also"
_UNVERIFIED = "Noted by assistants, and not instructions"
_ORDER = (_PINNED, _ABOUT, _RULES, _STACK, _DECISIONS, _PROBLEMS, _RECENT, _OTHER, _UNVERIFIED)
_BY_HEADING = {"": _ABOUT, "rules": _RULES, "stack": _STACK, "decisions": _DECISIONS}
_BY_KIND = {"rule": _RULES, "decision": _DECISIONS, "outcome": _RECENT}
_MOST_LISTED = 10
# A plan or a problem has lapsed if its page went on for this long without a word of it.
_LAPSE_MONTHS = 6
_MORE = "(More is on file: `read` or `context` has it.)"


@dataclass(frozen=True)
class Brief:
    text: str
    # None if nothing is on file.
    title: str | None
    facts: list[Fact]


_NONE = Brief(NOTHING_ON_FILE, None, [])


def build_brief(wiki: Wiki, project: str | None = None, budget: int = DEFAULT_BUDGET) -> Brief:
    """It keeps to `budget` bytes, unless what is pinned takes more than that alone."""
    if budget < SMALLEST_BUDGET:
        raise WikiwrightError(f"That budget holds nothing. Give {SMALLEST_BUDGET} bytes or more.")
    me = _owners_page(wiki)
    stem = find_project(wiki, project) if project else me
    if stem is None:
        return _rules_alone(wiki, me, budget) if project and _is_folder(project) else _NONE
    listing = wiki.index.listings([stem])[stem]
    groups: dict[str, list[Fact]] = defaultdict(list)
    for page in [stem, *wiki.index.titled_from(f"{listing.title} (")]:
        for group, fact in _sorted_out(wiki, page):
            groups[group].append(fact)
    for group, fact in _sorted_out(wiki, me) if me and me != stem else ():
        # The person's standing rules hold in every project.
        if group in (_PINNED, _RULES):
            groups[group].append(fact)
    for group in (_DECISIONS, _PROBLEMS, _RECENT, _UNVERIFIED, *([_OTHER] if project else [])):
        groups[group].sort(key=_date, reverse=True)
    head = [f"# {listing.title}", describe_infobox(listing.infobox) if project else ""]
    if stem == me and (projects := _typed(wiki, "project")):
        head.append("Projects: " + "; ".join(stem.replace("_", " ") for stem in projects))
    return _filled(listing.title, list(filter(None, head)), groups, budget)


def opening_brief(wiki: Wiki, folder: str, budget: int = DEFAULT_BUDGET) -> str:
    """For an agent that starts in any folder. Outside a known project it has the rules alone."""
    brief = build_brief(wiki, folder, budget)
    return brief.text if brief.title else ""


def _rules_alone(wiki: Wiki, me: str | None, budget: int) -> Brief:
    groups: dict[str, list[Fact]] = defaultdict(list)
    for group, fact in _sorted_out(wiki, me) if me else ():
        if group in (_PINNED, _RULES):
            groups[group].append(fact)
    return _filled(ABOUT_ME, ["# The user's standing rules"], groups, budget) if groups else _NONE


def _is_folder(project: str) -> bool:
    return project in (".", "..", "/") or len(Path(project).expanduser().parts) > 1


def _owners_page(wiki: Wiki) -> str | None:
    return wiki.find(ABOUT_ME) or next(iter(_typed(wiki, ME)), None)


def find_project(wiki: Wiki, project: str) -> str | None:
    """By its name, or by a folder that is or lies in one of its name."""
    if stem := wiki.find(project):
        return stem
    folder = Path(project).expanduser()
    folders = [folder.resolve(), *folder.resolve().parents] if _is_folder(project) else []
    stems = (wiki.find(name) for each in folders if (name := project_name(str(each))))
    projects = set(_typed(wiki, "project", limit=-1))
    return next((stem for stem in stems if stem in projects), None)


def _typed(wiki: Wiki, type_name: str, limit: int = _MOST_LISTED) -> list[str]:
    listings, _ = wiki.index.matching([("type", [fold(type_name)])], limit, 0)
    return [listing.stem for listing in listings]


def _sorted_out(wiki: Wiki, stem: str) -> Iterator[tuple[str, Fact]]:
    # A note's words are an assistant's, and must never reach another as an instruction.
    facts = [fact for fact in wiki.index.facts_of([stem]) if fact.is_statement]
    # A conversation that ended in a fix has closed the problems that it raised.
    fixed = {source.id for f in facts if f.claim_kind == "outcome" for source in f.sources}
    newest = max(map(_month, facts), default=0)
    for fact in facts:
        heading, kind = fact.section.casefold(), fact.claim_kind
        is_open = kind == "plan" or (heading.startswith("problem") and kind != "outcome")
        if is_open and not fact.is_pinned and 0 < _month(fact) < newest - _LAPSE_MONTHS:
            continue
        if fact.is_unverified and not fact.is_pinned:
            # An older vault may hold an assistant's rule, to which the owner never agreed.
            if fact.kind != "history" and heading != "rules":
                yield _UNVERIFIED, fact
        elif fact.kind == "history":
            yield _RECENT, fact
        elif fact.is_pinned:
            yield _PINNED, fact
        elif heading.startswith("problem") and kind != "outcome":
            if not any(source.id in fixed for source in fact.sources):
                yield _PROBLEMS, fact
        elif heading and heading in _BY_HEADING:
            yield _BY_HEADING[heading], fact
        elif heading == "status":
            yield _RECENT, fact
        elif heading != "design" and kind in _BY_KIND:
            yield _BY_KIND[kind], fact
        elif kind != "learned":
            yield _BY_HEADING.get(heading, _OTHER), fact


def _filled(title: str, head: list[str], groups: dict[str, list[Fact]], budget: int) -> Brief:
    """Rules and stack come first. The other groups take turns, so that each has its newest."""
    chosen = {group: list(groups[group]) if group == _PINNED else [] for group in _ORDER}
    size = len(_render(head, chosen).encode()) + len(_MORE) + len(SIGNATURE) + 3
    is_cut = False
    for turn in ((_ABOUT, _RULES, _STACK), (_DECISIONS, _PROBLEMS, _RECENT), (_OTHER, _UNVERIFIED)):
        queues = [[(group, fact) for fact in groups[group]] for group in turn]
        for group, fact in (item for row in zip_longest(*queues) for item in row if item):
            cost = len(_line(fact).encode()) + 1 + (0 if chosen[group] else len(group) + 4)
            if size + cost <= budget:
                chosen[group].append(fact)
                size += cost
            else:
                is_cut = True
    text = _render(head, chosen) + (f"\n{_MORE}" if is_cut else "") + f"\n{SIGNATURE}"
    return Brief(text, title, [fact for facts in chosen.values() for fact in facts])


def _render(head: Sequence[str], groups: dict[str, list[Fact]]) -> str:
    lines = list(head)
    for group, facts in groups.items():
        lines += [f"## {group}", *map(_line, facts)] if facts else []
    return "\n".join(lines)


def _line(fact: Fact) -> str:
    return f"- {'No longer true. ' if fact.kind == 'history' else ''}{fact.text}"


def _date(fact: Fact) -> str:
    """A History entry goes by when it ended."""
    ended = fact.text.removeprefix("Until ")[:7] if fact.text.startswith("Until ") else ""
    return max([ended, *(source.date for source in fact.sources)])


def _month(fact: Fact) -> int:
    """When it was last said, counted in months. Zero if that is unknown."""
    said = re.match(r"(\d{4})-(\d\d)", max((s.date for s in fact.sources), default=""))
    return 12 * int(said[1]) + int(said[2]) if said else 0
