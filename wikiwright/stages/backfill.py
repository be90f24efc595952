"""Types for untyped articles, by a choice question or by generation, and typed links."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import GATHERING
from wikiwright.errors import BadAnswerError
from wikiwright.names import stable_id
from wikiwright.stages.infobox import OWNED, gives_value, type_called
from wikiwright.stages.model import Model
from wikiwright.vault.policy.meta_pages import ArticleType
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.records import Record
from wikiwright.vault.wikify.outline import Outline

UNTYPED = "thing"
MOST_CHOICES = 255

_CONTEXT_SENTENCES = 3
_CONTEXT_CHARACTERS = 400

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
    if verdict.type and (verdict.type == UNTYPED or not _could_be(name, types[verdict.type])):
        return Verdict("unsure", generative=verdict.generative)
    return verdict


def link_fields(article_type: ArticleType) -> list[str]:
    return [field for field in article_type.fields if field not in (OWNED, "price")]


def name_link(
    model: Model, claim: Claim, target: str, fields: Sequence[str], *, grounded: bool
) -> str | None:
    """The field under which a linked thing belongs in the infobox, if any."""
    text = undated(claim.text)
    offered = {field.replace("_", " "): field for field in fields}
    asked = {"text": text, "name": claim.subject, "other": target}
    answer = model.write("relation", fields=", ".join(offered), **asked).lower().strip(' ."')
    if answer not in offered:
        return None
    if grounded and not gives_value(model, text, claim.subject, answer, target):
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


def _could_be(name: str, offered: ArticleType) -> bool:
    """An abbreviation or a model number is no person."""
    return offered.kind != "person" or not (name.isupper() or any(map(str.isdigit, name)))
