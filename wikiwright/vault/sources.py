"""`sources/`: a page for each cited conversation, with the passages that were quoted."""

import re
from collections.abc import Iterable
from itertools import groupby

from wikiwright.vault.edits import Claim
from wikiwright.vault.forgotten import FORGOTTEN_TITLE
from wikiwright.vault.markup import clean, escape, escape_heading, escape_line_start
from wikiwright.vault.properties import Properties
from wikiwright.vault.record import Record
from wikiwright.vault.sentences import sentences_of

_PASSAGES = re.compile(r"^## Passages\r?\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_OURS = re.compile(r"> .*|\*\*.*\*\*, message \d+.*|## Passages|")


def source_path(conversation: str) -> str:
    return f"sources/{conversation}.md"


def quoted_claims(record: Record) -> dict[str, list[Claim]]:
    """By conversation, the claims behind a page's footnotes."""
    shown: dict[str, list[Claim]] = {}
    deleted: dict[str, list[Claim]] = {}
    for sentence in sentences_of(record) if record.has_page else ():
        for claim in sentence.claims:
            group = deleted if sentence.state == "deleted" else shown
            group.setdefault(claim.source.id, []).append(claim)
    # The owner may have kept a footnote on a sentence that is now wholly their own.
    cited = record.view.footnotes.values()
    return {id: claims for id, claims in (deleted | shown).items() if id in cited}


def source_page(claims: Iterable[Claim], existing: str | None) -> str:
    """Rewrites the passages, and keeps whatever else the owner put on the page."""
    ordered = sorted(claims, key=lambda claim: (claim.position, claim.offset, claim.id))
    blocks = ["## Passages"]
    for _, group in groupby(ordered, key=lambda claim: claim.position):
        of_message = list(group)
        quotes = dict.fromkeys(clean(quote) for claim in of_message for quote in claim.quotes)
        blocks.append(_speaker_line(of_message[0]))
        blocks += [f"> {escape_line_start(escape(quote))}" for quote in quotes if quote]
    if existing and ordered[-1].source.title == FORGOTTEN_TITLE:
        existing = re.sub(r"(?m)^# .*", f"# {FORGOTTEN_TITLE}", existing, count=1)
    old = _PASSAGES.search(existing or "")
    if existing is None or old is None:
        return "\n\n".join([(existing or _head(ordered[-1])).rstrip("\n"), *blocks]) + "\n"
    notes = "\n".join(line for line in old[0].splitlines() if not _OURS.fullmatch(line))
    after = existing[old.end() :].rstrip("\n")
    return existing[: old.start()] + "\n\n".join(filter(None, [*blocks, notes, after])) + "\n"


def speaker_of(claim: Claim) -> str:
    if claim.role == "other":
        return clean(claim.speaker or "") or "Another speaker"
    return claim.role.capitalize()


def _speaker_line(claim: Claim) -> str:
    date = f", {claim.date.date().isoformat()}" if claim.date else ""
    return f"**{escape(speaker_of(claim))}**, message {claim.position + 1}{date}:"


def _head(claim: Claim) -> str:
    source, properties = claim.source, Properties()
    properties.set("type", "conversation")
    properties.set("origin", re.sub(r"[^\w -]", "", source.origin))
    if source.date:
        properties.sources["date"] = f"date: {source.date.date().isoformat()}\n"
    return f"{properties.dump()}# {escape_heading(clean(source.title)) or 'Untitled'}\n"
