"""Makes an entry of what was typed: finds its page, and the sentence that it corrects."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wikiwright.domain.claims import ENTRY, ClaimKind
from wikiwright.errors import WikiwrightError
from wikiwright.names import fold
from wikiwright.reading.brief import find_project
from wikiwright.reading.evidence import evidence
from wikiwright.reading.replies import one_line
from wikiwright.reading.search_terms import name_candidates
from wikiwright.reading.wiki import Wiki
from wikiwright.transcripts.secrets import mask_secrets
from wikiwright.vault.curate.entries import PINNED, RULES, NewEntry
from wikiwright.vault.markdown.markup import clean, inert

HOLDS_A_SECRET = "That seems to hold a secret, such as a password or a key, so it was not kept."
_LONGEST_TEXT = 600
_LONGEST_NAME = 60
_MOST_SHOWN = 6


@dataclass(frozen=True)
class Author:
    name: str
    is_assistant: bool

    @property
    def signature(self) -> str:
        return inert(self.name)[:_LONGEST_NAME] or "someone"


def remembering(
    wiki: Wiki, author: Author, text: str, page: str | None, kind: ClaimKind, heading: str | None
) -> NewEntry:
    """Without a page it goes to the first one that it names, or else to About me.

    An assistant that works in a project's folder writes to that project.
    """
    text = _checked(text)
    kind = "rule" if author.is_assistant and is_for_rules(heading or "") else kind
    if page:
        stem = wiki.find(page) or wiki.host_of(page)
        # A reader who can't see every page might write to, or learn of, one that is hidden.
        place = stem or (wiki.resolve(page) if wiki.blinds else page)
    elif wiki.scope.project:
        place = wiki.resolve(wiki.scope.project)
    elif author.is_assistant and (project := find_project(wiki, str(Path.cwd()))):
        place = project
    else:
        keys = [fold(name) for name in name_candidates(text) if not name.islower()]
        named = wiki.index.named(keys)
        place = next((named[key] for key in keys if key in named), "")
    return _entry(author, text, place or None, kind=kind, heading=heading and clean(heading))


def correcting(wiki: Wiki, author: Author, page: str, old: str, text: str) -> NewEntry:
    text, stem = _checked(text), wiki.resolve(page)
    if not old.strip():
        raise WikiwrightError("Give some words of the sentence that is wrong.")
    current = [item for item in evidence(wiki, stem) if item.state == "current"]
    done = [
        c for item in current for c in item.claims if c.source.origin == ENTRY and c.text == text
    ]
    found = [
        item
        for item in evidence(wiki, stem, old)
        if item.kind == "sentence" and item.state == "current" and not set(done) & set(item.claims)
    ]
    if done and not found:
        return _entry(author, text, stem)
    if len(found) != 1:
        matching = "".join(f"\n- {one_line(item.text)}" for item in found[:_MOST_SHOWN])
        raise WikiwrightError(
            f"{len(found)} current sentences there have those words. "
            f"Give words that just one has.{matching}"
        )
    [sentence] = found
    if not sentence.claims or (sentence.reworded_by_owner and author.is_assistant):
        raise WikiwrightError("The owner wrote that sentence, and corrects it by editing the page.")
    claims = list(sentence.claims)
    if sentence.is_joined and not sentence.reworded_by_owner:
        # Its other claims still hold.
        words = old.casefold().split()
        claims = [c for c in claims if all(word in c.text.casefold() for word in words)]
        if len({claim.text for claim in claims}) != 1:
            parts = "".join(f"\n- {one_line(claim.text)}" for claim in sentence.claims)
            raise WikiwrightError(f"That sentence has several facts. Give words of one.{parts}")
    pinned = (fact.text for fact in wiki.index.facts_of([stem]) if fact.is_pinned)
    is_rule = (
        any(claim.kind == "rule" for claim in claims)
        or is_for_rules(sentence.place)
        or any(sentence.text in line for line in pinned)
    )
    replaces = tuple(claim.id for claim in claims)
    return _entry(author, text, stem, replaces=replaces, kind="rule" if is_rule else "fact")


def replacing(author: Author, text: str, stem: str, claims: Sequence[str]) -> NewEntry:
    return _entry(author, _checked(text), stem, replaces=tuple(claims))


def is_for_rules(heading: str) -> bool:
    return fold(heading) in (fold(RULES), fold(PINNED))


def _checked(text: str) -> str:
    text = clean(text)
    if not any(map(str.isalnum, text)) or len(text) > _LONGEST_TEXT:
        raise WikiwrightError(f"Give one statement, of at most {_LONGEST_TEXT} characters.")
    if mask_secrets(text) != text:
        raise WikiwrightError(HOLDS_A_SECRET)
    return text


def _entry(author: Author, text: str, page: str | None, **more: object) -> NewEntry:
    given = {
        "text": text,
        "page": page,
        "by": author.signature,
        "is_assistants": author.is_assistant,
    }
    return NewEntry.model_validate(given | {"at": datetime.now().astimezone()} | more)
