"""`Talk/`: what wikify leaves for the owner to decide, with the command that settles it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from wikiwright.domain.pages import LINKED_FROM_ME, ME
from wikiwright.vault.markdown.markup import escape, escape_line_start, wikilink
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.librarians_prose import is_superseded
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import attributed
from wikiwright.vault.record.source_files import source_files
from wikiwright.vault.write.journal import read_if_there

LOOSE_ENDS_PATH = "Talk/Orphans_and_dead_links.md"

_BULK = ("articles", "sources")
_START, _END = "%% wikiwright: start %%", "%% wikiwright: end %%"
_OURS = re.compile(rf"{_START}.*?{_END}\n?".encode(), re.DOTALL)


def talk_path(stem: str) -> str:
    # A name of its own, or links to the article would be ambiguous in Obsidian.
    return f"Talk/{stem}.talk.md"


def open_signals(record: Record, index: Index) -> list[Signal]:
    """Those that nothing has settled, each with the other article's present title."""
    still_open = []
    for signal in record.signals if record.has_page else ():
        other = index.cards.get(signal.other or "")
        holds = all(
            id in record.claims and id not in record.owner.deleted and not is_superseded(record, id)
            for id in signal.claims
        )
        if signal.id in record.owner.dismissed or not holds:
            continue
        if signal.kind in ("MERGE", "MISFILED") and other and other.entity != record.entity:
            still_open.append(signal.model_copy(update={"title": other.names[0]}))
        elif signal.kind == "SPLIT" and signal.heading not in record.split_headings:
            still_open += [signal] if signal.heading in record.headings else []
        elif signal.kind == "STRAY":
            still_open += [signal] if len(record.claims) <= len(signal.claims) else []
        elif signal.kind == "CONTRADICTION":
            still_open.append(signal)
    return still_open


def summary(record: Record, signal: Signal) -> str:
    match signal.kind:
        case "SPLIT":
            return (
                f"The section “{signal.heading}” has {signal.sentences} sentences, some of them "
                f"yours, and could be an article called “{signal.title}”."
            )
        case "MERGE":
            return f"The names “{record.title}” and “{signal.title}” may mean the same thing."
        case "MISFILED":
            return f"This statement may belong on “{signal.title}”."
        case "STRAY":
            return "This is all that the page says. It could stand on its area's page."
    return "These statements seem to conflict, and their dates don't settle which holds."


def evidence(record: Record, signal: Signal) -> list[tuple[str, str]]:
    """Each statement, with the conversation that it came from."""
    claims = (record.claims[id].claim for id in signal.claims)
    return [(attributed(claim), claim.source.id) for claim in claims]


def twins(record: Record, signal: Signal) -> list[str]:
    """The plainer title survives a merge, unless it is only initials. It comes last."""
    return sorted((record.title, signal.title), key=lambda t: (not t.isupper(), -len(t)))


def commands(record: Record, signal: Signal) -> list[str]:
    choices = {
        "SPLIT": [["split", f"--title={signal.title}", "--", record.title, signal.heading]],
        "MERGE": [["merge", "--", *twins(record, signal)]],
        "MISFILED": [["move", f"--to={signal.title}", "--", record.title, *signal.claims]],
        "STRAY": [["fold", "--", record.title]],
        "CONTRADICTION": [["talk", "keep", signal.id, number] for number in ("1", "2")],
    }[signal.kind]
    lines = []
    for words in [*choices, ["talk", "dismiss", signal.id]]:
        names = words[words.index("--") + 1 :] if "--" in words else []
        needs_separator = any(name.startswith("-") for name in names)
        lines.append(
            shlex.join(["wikiwright", *(w for w in words if needs_separator or w != "--")])
        )
    return lines


def talk_page(
    record: Record | None, existing: bytes | None, source_stems: Mapping[str, str]
) -> bytes | None:
    blocks = []
    for signal in record.signals if record else ():
        assert record
        quoted = [
            f"{number}. {escape_line_start(escape(text))} "
            + wikilink(f"sources/{source_stems.get(conversation, conversation)}", "source")
            for number, (text, conversation) in enumerate(evidence(record, signal), 1)
        ]
        indented = "\n".join(f"    {command}" for command in commands(record, signal))
        heading = f"## {signal.kind} {signal.id}"
        blocks += [heading, escape(summary(record, signal)), "\n".join(quoted)]
        blocks += ["To settle it, run one of these:", indented]
    if record and blocks:
        blocks.insert(0, f"Questions about {wikilink(record.stem, record.title)}.")
    return spliced(blocks, existing)


@dataclass(frozen=True)
class LooseEnds:
    # The stems of the articles that no other links to.
    orphans: list[str]
    # An article's stem, and a target that it links to and that doesn't exist.
    dead_links: list[tuple[str, str]]
    page: bytes | None


def loose_ends(root: Path, index: Index) -> LooseEnds:
    reached = (ME, *LINKED_FROM_ME) if index.largest("about me", 1) else ()
    orphans = sorted(
        card.stem
        for entity, card in index.cards.items()
        if index.is_orphan(entity) and index.summaries[entity].kind not in reached
    )
    wanted = [(e, target) for e in index.wanted if e in index.cards for target in index.wanted[e]]
    # The owner may link to attachments and to notes outside articles/.
    others = {*_other_files(root), *source_files(root)} if wanted else set()
    dead = sorted(
        (index.cards[entity].stem, target)
        for entity, target in wanted
        if target not in others and not target.startswith("sources/")
    )
    blocks = []
    if dead:
        lines = (f"- {wikilink(stem)} links to {escape(target)}" for stem, target in dead)
        blocks += ["## Dead links", "\n".join(lines)]
    if orphans:
        # Plain names: a link from here would hide the orphan in Obsidian's own graph.
        lines = (f"- {escape_line_start(escape(stem.replace('_', ' ')))}" for stem in orphans)
        blocks += ["## Orphans", "No article links to these.", "\n".join(lines)]
    return LooseEnds(orphans, dead, spliced(blocks, read_if_there(root / LOOSE_ENDS_PATH)))


def _other_files(root: Path) -> set[str]:
    tops = [top for top in root.iterdir() if top.name not in _BULK and top.name[0] != "."]
    paths = [path for top in tops for path in (top.rglob("*") if top.is_dir() else [top])]
    paths += [path for path in (root / "articles").rglob("*") if path.suffix != ".md"]
    parts = [path.relative_to(root).parts for path in paths]
    names = {"/".join(each[depth:]) for each in parts for depth in range(len(each))}
    return names | {name.removesuffix(".md") for name in names}


def has_our_part(content: bytes) -> bool:
    return _START.encode() in content


def spliced(blocks: list[str], existing: bytes | None) -> bytes | None:
    """Whatever the owner wrote outside the two comment lines stays."""
    text = "\n\n".join([_START, *filter(None, blocks), _END]) + "\n" if blocks else ""
    old, ours = existing or b"", text.encode()
    new, replaced = _OURS.subn(lambda _: ours, old, count=1)
    if not replaced and ours:
        new = (old.rstrip() + b"\n\n" + ours).lstrip(b"\n")
    return new if new.strip() else None
