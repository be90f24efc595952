"""The files that a change writes: its pages, the store, and the source and Talk pages."""

from wikiwright.domain.claims import Claim
from wikiwright.text import readable
from wikiwright.vault.record.paths import FORMER_FOLDER, stored_files
from wikiwright.vault.record.stored import FORMAT_PATH, Sheet, format_marker, page_path
from wikiwright.vault.write.change import Change, cited_by
from wikiwright.vault.write.journal import FileChange, read_if_there
from wikiwright.vault.write.source_pages import (
    quoted_claims,
    source_page,
    source_path,
    uncited_page,
)
from wikiwright.vault.write.talk_pages import talk_page, talk_path


def files_of(change: Change) -> dict[str, FileChange]:
    before, store = change.before(), change.store
    files = _pages(change, before)
    others = _source_pages(change, before) | _talk_pages(change, before) | change.extra
    for path, content in (others | (stored := store.unsaved_files())).items():
        if (old := read_if_there(change.root / path)) != content:
            files[path] = FileChange(old, content)
    for path in change.uncommitted - files.keys():
        files[path] = FileChange(same := read_if_there(change.root / path), same)
    for former in stored_files(change.root, FORMER_FOLDER):
        files[former.relative_to(change.root).as_posix()] = FileChange(former.read_bytes(), None)
    if (files or stored) and (old := read_if_there(change.root / FORMAT_PATH)) != format_marker():
        files[FORMAT_PATH] = FileChange(old, format_marker())
    return files


def _pages(change: Change, before: dict[str, Sheet | None]) -> dict[str, FileChange]:
    # Each page leaves its old path before any takes a new one, which may be the same.
    articles = {
        entity: article
        for entity, article in change.articles.items()
        if entity in before or (article.text and article.text.encode()) != article.content
    }
    files = {
        page_path(old.place): FileChange(None, None)
        for entity, old in before.items()
        if old and old.has_page and entity in articles
    }
    files |= {a.path: FileChange(a.content, None) for a in articles.values() if a.path}
    for entity, article in articles.items():
        if (sheet := change.store.sheets.get(entity)) and article.text is not None:
            path = page_path(sheet.place)
            old = files[path].before if path in files else None
            files[path] = FileChange(old, article.text.encode(), entity)
    return files


def _source_pages(change: Change, before: dict[str, Sheet | None]) -> dict[str, bytes | None]:
    store, old_claims = change.store, change.store.before(change.store.claims)
    titles = {old.claim.source.id: old.claim.source.title for old in old_claims.values() if old}
    touched = {*store.unsaved_conversations, *titles, *change.sources.renamed}
    for entity, old in before.items():
        new = store.sheets.get(entity)
        touched |= cited_by(old) ^ cited_by(new)
        touched |= {conversation for conversation, _ in _shown(old) ^ _shown(new)}
    quoted: dict[str, dict[str, list[Claim]]] = {}
    pages: dict[str, bytes | None] = {}
    for conversation in sorted(touched):
        claims = []
        for entity in change.index.citers[conversation]:
            if entity not in quoted:
                record = change.written(entity)
                quoted[entity] = quoted_claims(record) if record else {}
            claims += quoted[entity].get(conversation, [])
        said = (store.claims[id].claim.source.title for id in store.said_in(conversation))
        pages |= _source_page(
            change, conversation, claims, titles.get(conversation) or next(said, "")
        )
    return pages


def _shown(sheet: Sheet | None) -> set[tuple[str, str]]:
    """The claims on its page, each after its conversation."""
    if sheet is None:
        return set()
    ids = (id for first, line in sheet.view.sentences.items() for id in (first, *line.fellows))
    placed = sheet.view.laid.placed
    return {(placed[id].conversation, id) for id in ids if id in placed}


def _source_page(
    change: Change, id: str, claims: list[Claim], former_title: str
) -> dict[str, bytes | None]:
    sources = change.sources
    paths = [source_path(stem) for stem in sources.found.get(id, ())]
    if id in sources.forgotten:
        return dict.fromkeys(paths)
    existing = readable(read_if_there(change.root / paths[0]) or b"") if paths else ""
    if claims:
        path = source_path(sources.stems.get(id, id))
        text: str | None = source_page(claims, existing or None, former_title)
    else:
        path, text = source_path(id), uncited_page(existing, former_title)
    return dict.fromkeys(paths[:1]) | {path: text.encode() if text else None}


def _talk_pages(change: Change, before: dict[str, Sheet | None]) -> dict[str, bytes | None]:
    asked = {old.stem: None for old in before.values() if old and old.signals}
    sheets = filter(None, map(change.store.sheets.get, before))
    asking = {s.stem: change.written(s.entity) for s in sheets if s.signals and s.has_page}
    return {
        talk_path(stem): talk_page(
            record, read_if_there(change.root / talk_path(stem)), change.sources.stems
        )
        for stem, record in (asked | asking).items()
    }
