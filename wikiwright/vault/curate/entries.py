"""Facts that the owner or an assistant enters directly, with no conversation behind them."""

from datetime import datetime
from pathlib import Path

from wikiwright.domain.claims import ENTRY, Claim, ClaimKind, Frozen, Source
from wikiwright.domain.pages import ABOUT_ME, BY_AN_ASSISTANT, PERSONAL_LIFE
from wikiwright.errors import WikiwrightError
from wikiwright.names import stable_id
from wikiwright.vault.record.edits import LEAD, AddClaim, Edit, Supersede
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import Sentence, sentences_of
from wikiwright.vault.record.summary import area_of
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.gate import check_edit
from wikiwright.vault.write.naming import new_sheet
from wikiwright.vault.write.operations import apply

PINNED, RULES = "Pinned", "Rules"


class NewEntry(Frozen):
    text: str
    # A page's stem, or the title of one to make. None means About me.
    page: str | None
    by: str
    is_assistants: bool
    at: datetime
    kind: ClaimKind = "fact"
    heading: str | None = None
    # The claims that it corrects.
    replaces: tuple[str, ...] = ()

    @property
    def needs_approval(self) -> bool:
        """A rule steers every later assistant, and this one may have read it on a web page."""
        return self.is_assistants and self.kind == "rule"


def enter(change: Change, entry: NewEntry) -> tuple[Claim, list[Edit]]:
    """Returns its claim, and the edits that it has applied. There are none if it was there."""
    store, record = change.store, _page(change, entry.page)
    if known := _entered(record, entry):
        return known, []
    claim = _claim(entry, record)
    if claim.id in store.claims:
        raise WikiwrightError(
            "That was entered before, and has since been corrected or deleted. It stays so."
        )
    if not store.claims.keys() >= set(entry.replaces):
        raise WikiwrightError("The sentence to correct has gone. Read the page again.")
    added = AddClaim(claim=claim, heading=entry.heading or _heading(change, record, claim, entry))
    verdicts = [Supersede(claim=id, by=claim.id, until=entry.at) for id in entry.replaces]
    about = {"entity": record.entity, "title": record.title}
    edits = [
        Edit(id=stable_id(ENTRY, claim.id, number), operations=(operation,), **about)
        for number, operation in enumerate([added, *verdicts])
    ]
    for edit in edits:
        check_edit(edit)
    apply(change, record.entity, edits)
    with store.deciding(claim.id) as decided:
        decided.owner.heading = entry.heading
    for id in entry.replaces:
        with store.deciding(id) as decided:
            decided.owner.holds = None if decided.owner.holds else decided.owner.holds
    return claim, edits


def all_entries(vault: Path) -> list[tuple[Record, Sentence, Claim]]:
    """Newest first."""
    found = [
        (record, sentence, claim)
        for record in read_records(vault)
        if record.has_page and any(e.claim.source.origin == ENTRY for e in record.claims.values())
        for sentence in sentences_of(record)
        for claim in sentence.claims
        if claim.source.origin == ENTRY and sentence.state != "deleted" and not claim.is_copy
    ]
    return sorted(found, key=lambda each: str(each[2].date), reverse=True)


def _page(change: Change, page: str | None) -> Record:
    card, name = change.index.with_stem(page) if page else None, page or ABOUT_ME
    change.flow.settle()
    entity = card.entity if card else change.flow.names.subject(name)
    if entity not in change.store.sheets:
        change.store.put_sheet(entity, new_sheet(entity, name))
    change.read(entity)
    record = change.record(entity)
    if record is None or record.owner.unwanted:
        raise WikiwrightError(f"The page {name} was deleted, and stays so. Name another page.")
    return record


def _entered(record: Record, entry: NewEntry) -> Claim | None:
    """The same words from the same source, still current, and correcting nothing more."""
    for sentence in (s for s in sentences_of(record) if s.state == "current"):
        for claim in sentence.claims:
            is_same = (claim.source.origin, claim.speaker, claim.text) == (
                ENTRY,
                entry.by,
                entry.text,
            )
            if is_same and all(
                id == claim.id or record.superseded.get(id) for id in entry.replaces
            ):
                return claim
    return None


def _claim(entry: NewEntry, record: Record) -> Claim:
    id = stable_id(ENTRY, entry.by, record.entity, entry.text, *entry.replaces, length=12)
    replaced = [record.claims[old].claim for old in entry.replaces if old in record.claims]
    title = f"{BY_AN_ASSISTANT if entry.is_assistants else 'Entered by'} {entry.by}"
    return Claim(
        id=id,
        statement=id,
        subject=replaced[0].subject if replaced else record.title,
        text=entry.text,
        quotes=(entry.text,),
        role="assistant" if entry.is_assistants else "user",
        speaker=entry.by,
        source=Source(id=id, origin=ENTRY, title=title, date=entry.at),
        message=id,
        position=0,
        offset=0,
        date=entry.at,
        tier="unverified" if entry.is_assistants else "human-reviewed",
        # What corrects a note is a sentence.
        kind=replaced[0].kind if replaced and not replaced[0].note else entry.kind,
        area=area_of(record) or PERSONAL_LIFE,
    )


def _heading(change: Change, record: Record, claim: Claim, entry: NewEntry) -> str:
    for id in (id for id in entry.replaces if id in record.claims):
        return record.laid.placed[id].heading
    # Whoever entered it, it is filed by its kind, and doesn't crowd a lead that has its say.
    own = claim.model_copy(update={"role": "user", "area": ""})
    headings = change.policy.layout.headings_for(record.page_kind, own)
    return next((h for h in headings if h != LEAD), LEAD) if record.claims else headings[0]
