"""Types for untyped articles, by a choice question or by generation, and typed links."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import GATHERING
from wikiwright.errors import BadAnswerError
from wikiwright.names import plural, stable_id
from wikiwright.stages.english import content, negated
from wikiwright.stages.infobox import OWNED, type_called
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, is_proper
from wikiwright.vault.policy.meta_pages import ArticleType
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.records import Record
from wikiwright.vault.wikify.outline import Outline

UNTYPED = "thing"
MOST_CHOICES = 255

_CONTEXT_SENTENCES = 3
_CONTEXT_CHARACTERS = 400
# These have titles. A phrase in lower case is what one is about, or a whole class of them.
_TITLED_TYPES = ("film", "show", "book", "album")
_ADVERB = re.compile(r"\w+ly|last|next|every|today|yesterday|now|again|since|after|before")

Types = Mapping[str, ArticleType]


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["typed", "unsure", "invalid"]
    type: str | None = None
    generative: bool = False


def is_untyped(record: Record, types: Types) -> bool:
    is_open = "type" not in record.owner.properties and not record.series_of
    # Where the user has said nothing of the thing itself, a model's type is a guess.
    is_told = any(e.claim.role == "user" and not e.claim.is_copy for e in record.claims.values())
    is_open &= record.page_kind not in GATHERING and (is_told or not record.claims)
    return bool(types) and is_open and (record.type == UNTYPED or record.type not in types)


def manifest_hash(types: Types) -> str:
    return stable_id(*sorted(types))


def backfill(
    model: Model, outline: Outline, types: Types, confidence: float, *, generative: bool
) -> Verdict:
    name = outline.record.title
    texts = [*outline.owners.get(LEAD, ()), *(undated(s.text) for s in outline.current())]
    text = " ".join(texts[:_CONTEXT_SENTENCES])[:_CONTEXT_CHARACTERS]
    fields = {"types": ", ".join(types), "text": text, "name": name}
    try:
        chosen = None
        if not generative and 1 < len(types) <= MOST_CHOICES:
            chosen = _classify(model, fields, types, confidence)
        verdict = chosen or _generate(model, fields, types)
    except BadAnswerError:
        return Verdict("invalid", generative=generative)
    if verdict.type and (verdict.type == UNTYPED or not could_be(name, verdict.type, text, types)):
        return Verdict("unsure", generative=verdict.generative)
    return verdict


def could_be(name: str, offered: str, text: str, types: Types) -> bool:
    """A name in front of a plural, as in "Fiat vehicles", is a maker or a standard."""
    words = {offered, *types[offered].synonyms}
    plurals = set(map(plural, words)) - words
    if name.casefold() in plurals or any(find_name(f"{name} {many}", text) for many in plurals):
        return False
    if OWNED in types[offered].fields and _only_describes(name, text, words):
        return False
    spelled = found[0] if (found := find_name(name, text)) else name
    if offered in _TITLED_TYPES and spelled.islower():
        return False
    return types[offered].kind != "person" or _could_be_person(spelled)


def link_fields(article_type: ArticleType) -> list[str]:
    return [field for field in article_type.fields if field not in (OWNED, "price")]


def name_link(
    model: Model, claim: Claim, target: str, fields: Sequence[str], *, grounded: bool
) -> str | None:
    """The field under which a linked thing belongs in the infobox, if any."""
    text = undated(claim.text)
    if negated(text):
        return None
    offered = {field.replace("_", " "): field for field in fields}
    asked = {"text": text, "name": claim.subject, "other": target}
    answer = model.write("relation", fields=", ".join(offered), **asked).lower().strip(' ."')
    if answer not in offered:
        return None
    said = f"The {answer} of {claim.subject} is {target}."
    if grounded and model.lean("support", source=text, claim=said) <= 0:
        return None
    return offered[answer]


def _classify(
    model: Model, fields: Mapping[str, str], types: Types, confidence: float
) -> Verdict | None:
    """None if a choice can't settle it."""
    # An option is known by its first token, so types that open alike make one option.
    openings = Counter(name.split()[0] for name in types)
    probabilities = model.weigh("type", list(openings), **fields)
    if len(probabilities) != len(openings):
        return Verdict("invalid")
    best, opening = max(zip(probabilities, openings, strict=True))
    # An engine without probabilities gives its literal answer as certain.
    if best == 1 or (best >= confidence and openings[opening] > 1):
        return None
    if best < confidence:
        return Verdict("unsure")
    return Verdict("typed", next(name for name in types if name.split()[0] == opening))


def _generate(model: Model, fields: Mapping[str, str], types: Types) -> Verdict:
    chosen = type_called(model.write("type", **fields), types)
    return Verdict("typed" if chosen else "invalid", chosen, generative=True)


def _only_describes(name: str, text: str, type_words: set[str]) -> bool:
    """As in "for Fiat parts". A thing that one can own would have "a" or "the" before it."""
    following = re.findall(rf"\b(?:for|of|with|in) {re.escape(name)} ([a-z]+)\b", text)
    return len(following) == text.count(name) > 0 and all(
        content(word) and word not in type_words and not _ADVERB.fullmatch(word)
        for word in following
    )


def _could_be_person(name: str) -> bool:
    is_named = is_proper(name.split()[-1])
    return is_named and not name.isupper() and not any(map(str.isdigit, name))
