"""`sources/`: a page for each cited conversation, with the passages that were quoted."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby

from wikiwright.domain.claims import Claim
from wikiwright.domain.evidence import Evidence
from wikiwright.vault.markdown.markup import clean, escape, escape_heading, escape_line_start
from wikiwright.vault.markdown.properties import Properties
from wikiwright.vault.markdown.quoting import block_quote
from wikiwright.vault.record.forgotten import FORGOTTEN_TITLE
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import sentences_of

_PASSAGES = re.compile(r"^## Passages\r?\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_OURS = re.compile(r">(?: .*)?|\*\*.*\*\*, message \d+.*|## Passages|")
_OUR_HEAD = re.compile(r"---|type: conversation|(?:origin|date): .*|# .*|")


def source_path(stem: str) -> str:
    return f"sources/{stem}.md"


def quoted_claims(record: Record) -> dict[str, list[Claim]]:
    """By conversation, the claims behind a page's footnotes."""
    shown: dict[str, list[Claim]] = {}
    deleted: dict[str, list[Claim]] = {}
    for sentence in sentences_of(record) if record.has_page else ():
        for claim in sentence.claims:
            group = deleted if sentence.state == "deleted" else shown
            group.setdefault(claim.source.id, []).append(claim)
    # The owner may have kept a footnote on a sentence that is now wholly their own.
    cited = set(record.view.footnotes.values())
    return {id: claims for id, claims in (deleted | shown).items() if id in cited}


def source_page(claims: Iterable[Claim], existing: str | None, former_title: str = "") -> str:
    """Rewrites the passages, and keeps whatever else the owner put on the page."""
    ordered = sorted(claims, key=lambda claim: (claim.position, claim.offset, claim.id))
    blocks = ["## Passages"]
    # Only a claim's own message has its date stored.
    dates = {claim.position: claim.date for claim in ordered}
    answers = {claim.position: claim.quotes for claim in ordered if claim.note}
    for position, group in groupby(spoken_order(ordered), key=lambda piece: piece.position):
        pieces = list(group)
        blocks.append(_speaker_line(pieces[0], dates.get(position)))
        spoken = [piece.quote for piece in pieces if piece.quote not in answers.get(position, ())]
        blocks += [f"> {escape_line_start(escape(clean(quote)))}" for quote in spoken]
        blocks += [block_quote("\n\n".join(answers[position]))] if position in answers else []
    if existing and ordered[-1].source.title == FORGOTTEN_TITLE:
        existing = re.sub(r"(?m)^# .*", f"# {FORGOTTEN_TITLE}", existing, count=1)
    elif existing:
        # While nothing cited it, it had no title.
        for was in map(_heading, (former_title, "")):
            existing = existing.replace(f"\n{was}", f"\n{_heading(ordered[-1].source.title)}", 1)
    old = _PASSAGES.search(existing or "")
    if existing is None or old is None:
        return "\n\n".join([(existing or _head(ordered[-1])).rstrip("\n"), *blocks]) + "\n"
    notes = _owners_lines(old)
    after = existing[old.end() :].rstrip("\n")
    return existing[: old.start()] + "\n\n".join(filter(None, [*blocks, notes, after])) + "\n"


def uncited_page(existing: str, former_title: str) -> str | None:
    """What stays once nothing cites it: the owner's text and marks, if there are any."""
    rest = _PASSAGES.sub(lambda old: f"## Passages\n\n{_owners_lines(old)}\n\n", existing)
    if all(_OUR_HEAD.fullmatch(line) or line == "## Passages" for line in rest.splitlines()):
        return None
    # No claim would be left to bring word that its title has changed, or has been forgotten.
    return rest.replace(f"\n{_heading(former_title)}", f"\n{_heading('')}", 1).rstrip("\n") + "\n"


def spoken_order(claims: Iterable[Claim]) -> list[Evidence]:
    """The evidence of one conversation's claims, less any quote that opens a longer one."""
    pieces = {(p.position, clean(p.quote)): p for claim in claims for p in claim.evidence}
    whole = [
        piece
        for (position, quote), piece in pieces.items()
        if quote
        and not any(
            at == position and said != quote and said.startswith(quote) for at, said in pieces
        )
    ]
    return sorted(whole, key=lambda piece: (piece.position, piece.offset))


def speaker_of(said: Claim | Evidence) -> str:
    if said.role == "other":
        return clean(said.speaker or "") or "Another speaker"
    return said.role.capitalize()


def _owners_lines(passages: re.Match[str]) -> str:
    return "\n".join(line for line in passages[0].splitlines() if not _OURS.fullmatch(line))


def _speaker_line(piece: Evidence, date: datetime | None) -> str:
    when = f", {date.date().isoformat()}" if date else ""
    return f"**{escape(speaker_of(piece))}**, message {piece.position + 1}{when}:"


def _head(claim: Claim) -> str:
    source, properties = claim.source, Properties()
    properties.set("type", "conversation")
    properties.set("origin", re.sub(r"[^\w -]", "", source.origin))
    if source.date:
        properties.sources["date"] = f"date: {source.date.date().isoformat()}\n"
    return properties.dump() + _heading(source.title)


def _heading(title: str) -> str:
    return f"# {escape_heading(clean(title)) or 'Untitled'}\n"
