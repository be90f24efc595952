"""What changed since a date or the last run: facts added, corrected and withdrawn, by page."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from wikiwright.domain.claims import ENTRY, Claim
from wikiwright.errors import WikiwrightError
from wikiwright.reading.article import UNVERIFIED
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.git.history import commit_before, last_run, records_changed_since
from wikiwright.vault.record.forgotten import Forgotten
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, attributed, sentences_of
from wikiwright.vault.record.stored import read_decisions


@dataclass
class PageChanges:
    title: str
    added: list[str] = field(default_factory=list)
    # Each as it was, and as it is now. The second is empty where another page has it.
    corrected: list[tuple[str, str]] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Shown:
    record: Record
    sentence: Sentence
    claim: Claim

    @property
    def text(self) -> str:
        """The librarian's prose is no change, and the owner's wording is."""
        if self.sentence.wording is not None:
            return self.sentence.text
        is_assistants = (self.claim.source.origin, self.claim.role) == (ENTRY, "assistant")
        return attributed(self.claim) + UNVERIFIED * is_assistants


def changes_since(wiki: Wiki, day: date | None) -> list[PageChanges]:
    """Without a day, since the last import began. A move between pages is no change."""
    commit = commit_before(wiki.vault, day) if day else last_run(wiki.vault)
    if commit is None:
        raise WikiwrightError("No run is on record for this vault. Give --since a date.")
    before, after = map(_statements, records_changed_since(wiki.vault, commit))
    forgotten = Forgotten(set(read_decisions(wiki.vault).forgotten), Index())
    by_claim = {shown.claim.id: shown for shown in after.values()}
    pages: dict[str, PageChanges] = {}

    def is_visible(shown: _Shown) -> bool:
        """Git still has what was forgotten, and what stood on a page that was private."""
        privacy, record = wiki.blinds.privacy, shown.record
        return (
            wiki.blinds.shows(record.stem)
            and (wiki.scope.private or not record.is_private)
            and wiki.blinds.shows_claim(shown.claim)
            and not privacy.is_named_in(f"{record.title}: {shown.text}")
            and not (forgotten.hashes and forgotten.covers(shown.claim))
            and not (forgotten.hashes and forgotten.is_named_in(record.title))
        )

    def page(shown: _Shown) -> PageChanges:
        return pages.setdefault(shown.record.title, PageChanges(shown.record.title))

    correcting = set()
    for statement, old in before.items():
        new = after.get(statement)
        if not is_visible(old) or (new and not is_visible(new)):
            continue
        if new is None:
            page(old).withdrawn.append(old.text)
        elif new.sentence.state == "history" and old.sentence.state == "current":
            later = (by_claim.get(id) for id in new.record.superseded.get(new.claim.id, ()))
            successor = next((shown for shown in later if shown and is_visible(shown)), None)
            correcting |= {successor.claim.statement} if successor else set()
            page(new).corrected.append((old.text, successor.text if successor else ""))
        elif new.text != old.text:
            page(new).corrected.append((old.text, new.text))
    for statement, new in after.items():
        is_new = statement not in before and statement not in correcting
        if is_new and new.sentence.state == "current" and is_visible(new):
            page(new).added.append(new.text)
    for changes in pages.values():
        changes.added = list(dict.fromkeys(changes.added))
        changes.corrected = list(dict.fromkeys(changes.corrected))
    return sorted(pages.values(), key=lambda changes: changes.title.casefold())


def changes_text(pages: list[PageChanges]) -> str:
    lines = []
    for page in pages:
        lines += [f"## {page.title}", *(f"- Added: {text}" for text in page.added)]
        lines += [
            f"- Corrected: {old} Now: {new}" if new else f"- No longer true: {old}"
            for old, new in page.corrected
        ]
        lines += [f"- Withdrawn: {text}" for text in page.withdrawn]
    return "\n".join(lines) or "No fact has changed."


def _statements(records: Iterable[Record | None]) -> dict[str, _Shown]:
    found: dict[str, list[_Shown]] = defaultdict(list)
    for record in (record for record in records if record and record.has_page):
        for sentence in (s for s in sentences_of(record) if s.state != "deleted"):
            for claim in (claim for claim in sentence.claims if not claim.is_copy):
                found[claim.statement].append(_Shown(record, sentence, claim))
    return {statement: shown[0] for statement, shown in found.items()}
