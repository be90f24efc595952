"""The evidence behind an article's sentences and infobox values. Needs only the vault."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from wikiwright.domain.claims import Claim
from wikiwright.errors import WikiwrightError
from wikiwright.names import fold, inexactness
from wikiwright.vault.errors import BrokenPageError
from wikiwright.vault.markdown.markup import clean, plain
from wikiwright.vault.markdown.page import decode
from wikiwright.vault.record.finding import read_records, record_named
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.record.sentences import fields_of, sentences_of
from wikiwright.vault.record.stored import digest, page_path
from wikiwright.vault.wikify.outline import outline_of
from wikiwright.vault.write.change import Change


class UnknownArticleError(WikiwrightError):
    """No article has the name."""


@dataclass(frozen=True)
class Explanation:
    kind: Literal["sentence", "field"]
    # A sentence as plain text, or `field: value`.
    text: str
    # A sentence's heading, which is empty for the lead, or a field's name.
    place: str
    state: Literal["current", "history"]
    until: datetime | None
    reworded_by_owner: bool
    # None of them for what the owner wrote, or corrected beyond its evidence.
    claims: tuple[Claim, ...]
    # The librarian made it of several facts.
    is_joined: bool = False


def find_record(vault: Path, name: str) -> Record:
    """The article with this stem, path, title or alias."""
    is_path = name.startswith("articles/") or name.endswith(".md")
    stem = name.rpartition("/")[2].removesuffix(".md") if is_path else name
    for spelling in dict.fromkeys([stem, stem.replace(" ", "_")]):
        if record := record_named(vault, spelling):
            return record
    keys = {fold(name), fold(stem)}
    named = [r for r in read_records(vault) if r.has_page and keys & set(map(fold, r.names))]
    ranks = {r.entity: min(inexactness(each, r.names) for each in (name, stem)) for r in named}
    matches = [record for record in named if ranks[record.entity] == min(ranks.values())]
    if len(matches) > 1:
        stems = ", ".join(sorted(record.stem for record in matches))
        raise WikiwrightError(f"“{name}” could be any of these: {stems}. Name one of them.")
    if not matches:
        raise UnknownArticleError(f"No article is called “{name}”. Try `wikiwright search`.")
    return matches[0]


def explain_page(vault: Path, place: str, about: str = "") -> list[Explanation]:
    """`why` for a page as it stands, whether or not the committer has taken it in.

    The owner's own sentences are given where nothing that is cited matches.
    """
    stem = place.rpartition("/")[2]
    stored = record_named(vault, stem)
    record = stored or Record(entity="", title=stem, stem=stem)
    try:
        content = (vault / page_path(place)).read_bytes()
        text, index = decode(content), Index()
        if stored and digest(content) != record.view.digest:
            change = Change(vault)
            change.read(stored.entity)
            record, index = change.written(stored.entity) or record, change.index
        owners = outline_of(record, text, index).owners
    except (BrokenPageError, OSError):
        owners = {}
    theirs = [
        Explanation("sentence", sentence, heading, "current", None, False, ())
        for heading, sentences in owners.items()
        for sentence in sentences
    ]
    return why(record, about) or _matching(theirs, about)


def explanations(record: Record) -> list[Explanation]:
    """The infobox values, then the sentences in page order."""
    sentences = sentences_of(record)
    by_id = {sentence.id: sentence for sentence in sentences}
    cited = {claim.id for sentence in sentences for claim in sentence.cited}
    found = [
        Explanation(
            "field",
            f"{name}: {json.dumps(shown.value) if isinstance(shown.value, bool) else shown.value}",
            name,
            "current",
            None,
            False,
            tuple(claim for claim in shown.claims if claim.id in cited),
        )
        for name, shown in sorted(fields_of(record, sentences).items())
    ]
    for id, written in record.view.sentences.items():
        sentence = by_id.get(id)
        if sentence and sentence.state != "deleted":
            is_reworded = sentence.wording is not None
            found.append(
                Explanation(
                    "sentence",
                    sentence.text,
                    written.heading,
                    sentence.state,
                    sentence.until,
                    is_reworded,
                    sentence.cited,
                    any(len(r.claims) > 1 and id in r.claims for r in record.rewordings),
                )
            )
    return found


def why(record: Record, about: str = "") -> list[Explanation]:
    """`about` is a field's name, a claim's id, or words from a sentence. Empty means all."""
    return _matching(explanations(record), about)


def _matching(everything: list[Explanation], about: str) -> list[Explanation]:
    exact = [
        item
        for item in everything
        if (item.kind == "field" and item.place == about)
        or any(claim.id == about for claim in item.claims)
    ]
    phrases = {clean(about).casefold(), clean(plain(about)).casefold()}
    words = plain(about).casefold().split()
    return (
        exact
        or [item for item in everything if any(p in item.text.casefold() for p in phrases)]
        or [item for item in everything if all(word in item.text.casefold() for word in words)]
    )
