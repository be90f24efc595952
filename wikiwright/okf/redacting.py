"""Takes what is private out of a vault that is about to be exported. It works in memory alone."""

from collections.abc import Container, Iterable

from wikiwright.reading.article import parse_article
from wikiwright.text import readable
from wikiwright.vault.curate.removal import unsay
from wikiwright.vault.markdown.markup import DEFINITION
from wikiwright.vault.markdown.source_links import conversation_of
from wikiwright.vault.record.privacy import Privacy, is_marked_private, marked_conversations
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.store import Store
from wikiwright.vault.record.stored import page_path
from wikiwright.vault.write.change import Article, Change, Draft
from wikiwright.vault.write.journal import read_if_there


def redact(
    change: Change, records: Iterable[Record], broken: dict[str, str]
) -> tuple[Privacy, set[str]]:
    """`records` are every page's. Returns what is private, and the chats that bear on it.

    A page whose place is in `broken` is not exported, but may still make a name private.
    """
    root, pages = change.root, list(records)
    sources = (path for path in (root / "sources").glob("*.md") if path.is_file())
    marked = (path.stem for path in sources if _is_marked(path.read_bytes()))
    conversations = frozenset(marked_conversations(root, map(conversation_of, marked)))
    hidden, names = [], set()
    for record in pages:
        text = readable(read_if_there(root / page_path(record.place)) or b"")
        if is_marked_private(text) or _rests_only_on(record, conversations):
            hidden.append(record)
            names |= {*record.names, *parse_article(record.stem, text).aliases}
    privacy = Privacy(frozenset(names), conversations)
    resting = {*conversations, *(e.claim.source.id for r in hidden for e in r.claims.values())}
    if not privacy:
        return privacy, resting
    claims = (entry.claim for record in pages for entry in record.claims.values())
    resting |= {
        claim.source.id
        for claim in claims
        if any(map(privacy.is_named_in, (*claim.texts, claim.source.title)))
    }
    entities = {record.entity for record in hidden}
    entities |= {
        r.entity for r in pages if r.laid.split_from in entities and privacy.is_named_in(r.title)
    }
    store = change.store
    for record in pages:
        is_hidden = record.entity in entities
        is_citing = any(e.claim.source.id in resting for e in record.claims.values())
        if is_hidden or is_citing or privacy.is_named_in(record.dump().decode()):
            _redact_claims(store, record, privacy, None if is_hidden else resting)
    for record in pages:
        if record.entity in entities:
            change.put(record.entity, Article())
            store.put_sheet(record.entity, None)
            change.announce(record.entity)
        elif record.place not in broken:
            text = change.open(record.entity).text or ""
            if privacy.is_named_in(text) or privacy.is_named_in(record.dump().decode()):
                with change.revising(record.entity) as draft:
                    _redact_page(draft, privacy)
    # A page that stays as it is would still show what is private.
    faults = change.write_what_can_be()
    for entity in faults.keys() & change.index.cards.keys():
        broken.setdefault(store.sheets[entity].place, faults[entity])
    change.settle()
    return privacy, resting


def _redact_claims(
    store: Store, record: Record, privacy: Privacy, resting: Container[str] | None
) -> None:
    """Without `resting`, all of them go. What they outdated stays so, and the rest stay put."""
    is_named = privacy.is_named_in
    for id, entry in record.claims.items():
        if id not in store.claims or record.laid.placed[id].is_copy:
            continue
        claim, wording = store.claims[id].claim, record.owner.wording.get(id, "")
        said = (*claim.texts, claim.subject, wording, record.sections[entry.section])
        # A reply may be about the private thing, and never name it.
        hidden = privacy.conversations if claim.role == "user" else resting or ()
        if resting is None or claim.source.id in hidden or any(map(is_named, said)):
            unsay(store, id, keep_verdicts=True)
            store.put_claim(id, None)
            continue
        if is_named(claim.source.title):
            store.amend_claim(id, source=claim.source.model_copy(update={"title": ""}))
        if is_named(claim.area):
            store.amend_claim(id, area="")
        with store.deciding(id) as decided:
            decided.headings[record.entity] = record.laid.placed[id].heading
            is_guest = record.laid.placed[id].is_guest
            decided.owner.page = record.entity if is_guest else store.subject_of(id)


def _redact_page(draft: Draft, privacy: Privacy) -> None:
    sheet, page, is_named = draft.sheet, draft.frame.page, privacy.is_named_in
    owner = sheet.owner
    sheet.signals = []
    sheet.children = [child for child in sheet.children if not is_named(child.heading)]
    owner.renamed = {id: h for id, h in owner.renamed.items() if not is_named(f"{id}: {h}")}
    lists = sheet.aliases, sheet.former_stems, owner.headings, owner.aliases, owner.dropped_aliases
    for names in lists:
        names[:] = [name for name in names if not is_named(name)]
    for name in [n for n in owner.properties if is_named(page.properties.sources.get(n, ""))]:
        page.properties.remove(name)
        owner.properties.remove(name)

    page.preamble = privacy.redacted(page.preamble)
    page.sections = [section for section in page.sections if not is_named(section.heading)]
    for section in page.sections:
        body = DEFINITION.sub(lambda note: "" if is_named(note[0]) else note[0], section.body)
        section.body = privacy.redacted(body)
    draft.frame.remarks = {id: r for id, r in draft.frame.remarks.items() if not is_named(r)}


def _rests_only_on(record: Record, conversations: frozenset[str]) -> bool:
    cited = {entry.claim.source.id for entry in record.claims.values()}
    return bool(cited) and cited <= conversations and not record.owner.made_page


def _is_marked(content: bytes | None) -> bool:
    return is_marked_private(readable(content or b""))
