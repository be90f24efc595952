"""What an import brings besides articles: source pages, reviews, and files that aren't concepts."""

import posixpath
from collections.abc import Mapping

from wikiwright.domain.claims import Claim
from wikiwright.okf.bundle import Bundle
from wikiwright.okf.links import IMPORTED_FOLDER, Relinker
from wikiwright.vault.markdown.page import unmask, with_source_links
from wikiwright.vault.record.forgotten import Forgotten, conversation_hash
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.source_pages import quoted_claims, source_page, source_path


def add_source_pages(
    change: Change, bundle: Bundle, places: Mapping[str, str], forgotten: Forgotten
) -> None:
    """The committer writes a page's passages anyway. This keeps the notes around them."""
    changed = list(filter(None, change.changed().values()))
    quoted: dict[str, list[Claim]] = {}
    for record in changed:
        for id, claims in quoted_claims(record).items():
            quoted.setdefault(id, []).extend(claims)
    linked = {target for record in changed for target in record.view.wanted}
    for path, concept in bundle.conversations.items():
        id = posixpath.basename(path).removesuffix(".md")
        is_cited = id in quoted or path.removesuffix(".md") in linked
        if not is_cited or id in change.sources.found:
            continue
        concept.keys.remove("title")
        body = Relinker(places, path, is_from_a_vault=True).to_wikilinks(concept.body)
        text = concept.keys.dump() + unmask(body)
        text = source_page(quoted[id], text) if id in quoted else text
        if conversation_hash(id) not in forgotten.hashes and not _names(forgotten, text):
            stems = change.sources.stems
            change.extra[source_path(stems.get(id, id))] = with_source_links(text, stems).encode()


def add_other_files(change: Change, bundle: Bundle, forgotten: Forgotten) -> dict[str, str]:
    """Returns those that were left out, with the reasons."""
    skipped = {}
    for path, content in bundle.others.items():
        place = f"{IMPORTED_FOLDER}/{path}"
        file, original = change.root / place, change.root / path
        if any(known.is_file() and known.read_bytes() == content for known in (file, original)):
            continue
        is_blocked = any(folder.is_file() or folder.is_symlink() for folder in file.parents)
        if is_blocked or file.exists() or file.is_symlink():
            skipped[path] = f"the vault has something else at {place}"
        elif _names(forgotten, f"{path}\n{_as_text(content)}"):
            skipped[path] = "its text names something that you had forgotten"
        else:
            change.extra[place] = content
    return skipped


def add_reviews(change: Change, bundle: Bundle) -> None:
    decisions = change.store.decisions
    records = filter(None, change.changed().values())
    statements = {entry.claim.statement for r in records for entry in r.claims.values()}
    sidecars = filter(None, (concept.sidecar for concept in bundle.concepts.values()))
    reviews = {
        id: review
        for sidecar in sidecars
        for id, review in sidecar.reviews.items()
        if id in statements and id not in decisions.reviews and review.verdict == "promoted"
    }
    if reviews:
        change.decide(reviews=decisions.reviews | reviews)


def _names(forgotten: Forgotten, text: str) -> bool:
    return bool(forgotten.hashes) and forgotten.is_named_in(text)


def _as_text(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return ""
