"""What a record says: its sentences and its infobox values, whatever order the edits came in."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from wikiwright.domain.claims import Claim, Order, order_of
from wikiwright.domain.dates import moment
from wikiwright.domain.pages import GATHERING
from wikiwright.vault.markdown.markup import clean, plain
from wikiwright.vault.record.edits import SetField
from wikiwright.vault.record.librarians_prose import is_superseded, standing
from wikiwright.vault.record.notes import note_markdown
from wikiwright.vault.record.owners_name import by_name
from wikiwright.vault.record.owners_wording import check_of, followed, still_supports
from wikiwright.vault.record.records import Record

State = Literal["current", "history", "deleted"]

_COMMON_OPENER = re.compile(
    r"(?:The|An?|It|Its|This|That|These|Those|There|They|Their|Some|Most|Many|Each|Every|Both"
    r"|All|One|In|On|At|For|With|If|When|To|As)(?= )"
)


@dataclass(frozen=True)
class Sentence:
    # The id of the claim that words it.
    id: str
    text: str
    # The owner's Markdown, if they reworded it.
    wording: str | None
    section: str
    claims: tuple[Claim, ...]
    state: State
    until: datetime | None
    order: Order
    # As the committer would write it, and the claims that bear out what the owner made of that.
    written: str
    cited: tuple[Claim, ...]

    @property
    def is_note(self) -> bool:
        return self.claims[0].note is not None

    @property
    def conversations(self) -> list[str]:
        return list(dict.fromkeys(claim.source.id for claim in self.cited))


@dataclass(frozen=True)
class FieldValue:
    value: str | bool
    claims: tuple[Claim, ...]


def attributed(claim: Claim) -> str:
    """A claim's sentence. It names the speaker unless that is the user, or it is set as a quote."""
    if claim.note:
        return plain(note_markdown(claim, claim.note))
    text = clean(claim.text)
    if text[-1:].isalnum() or text.endswith((")", "%", "+", "\\")):
        text += "."
    if claim.role == "user":
        return text
    speaker = "the assistant"
    if claim.role == "other":
        speaker = clean(claim.speaker or "") or "another speaker"
    prefix = f"According to {speaker}, "
    if text.casefold().startswith(prefix.casefold()):
        return text
    return prefix + (text[0].lower() + text[1:] if _COMMON_OPENER.match(text) else text)


def sentences_of(record: Record) -> list[Sentence]:
    """Every sentence, deleted ones included, earliest first."""
    texts = {id: attributed(entry.claim) for id, entry in record.claims.items()}
    repeats = [pair for pair in record.repeats if pair[0] in texts and pair[1] in texts]
    first_with_text: dict[str, str] = {}
    twins = [(id, first_with_text.setdefault(text.casefold(), id)) for id, text in texts.items()]
    repeaters = {claim for claim, _ in repeats}
    tightened, voices = [], set()
    for rewording in standing(
        record, _groups(texts, [*repeats, *twins]) if record.rewordings else []
    ):
        first, *others = rewording.claims
        reworded = record.claims[first].claim.model_copy(update={"text": rewording.text})
        texts[first] = attributed(reworded)
        tightened += [(other, first) for other in others]
        voices.add(first)
    groups = _groups(texts, [*repeats, *twins, *tightened])
    sentences = [_sentence(record, group, texts, repeaters, voices) for group in groups]
    return sorted(sentences, key=lambda sentence: sentence.order)


def fields_of(record: Record, sentences: Iterable[Sentence]) -> dict[str, FieldValue]:
    """Each field's value, from the latest claim that still holds."""
    if record.type in GATHERING:
        # Its offers belong to the things that lodge there.
        return {}
    holding = {
        claim.id: (claim, sentence)
        for sentence in sentences
        if sentence.state == "current"
        for claim in sentence.claims
        if not is_superseded(record, claim.id)
    }
    offers = [
        shown
        for offer in record.offers
        if offer.claim in holding
        and offer.field not in (*record.owner.properties, *record.retired_fields)
        and (shown := _as_reworded(record, offer, *holding[offer.claim]))
        and (offer.field, shown.value) not in record.owner.dropped_values
    ]
    offers.sort(key=lambda offer: (order_of(holding[offer.claim][0]), str(offer.value)))
    backers: dict[tuple[str, str | bool], list[Claim]] = defaultdict(list)
    for offer in offers:
        backers[offer.field, offer.value].append(holding[offer.claim][0])
    latest = {offer.field: offer.value for offer in offers}
    return {name: FieldValue(value, tuple(backers[name, value])) for name, value in latest.items()}


def separable(record: Record) -> list[Sentence]:
    """Its sentences, with the librarian's taken apart unless the owner has had a hand in them."""
    touched = {*record.owner.wording, *record.owner.deleted}
    theirs = [r for r in record.rewordings if not touched.isdisjoint(r.claims)]
    return sentences_of(record.model_copy(update={"rewordings": theirs}))


def _as_reworded(
    record: Record, offer: SetField, claim: Claim, sentence: Sentence
) -> SetField | None:
    if sentence.wording is None:
        return offer
    if (check := check_of(record, claim, sentence.text)) and offer.field in check.doubted:
        return None
    if isinstance(offer.value, bool):
        return offer
    value = followed(offer.value, sentence.written, sentence.text)
    return offer.model_copy(update={"value": value}) if value else None


def _groups(ids: Iterable[str], pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    group_of = {id: [id] for id in ids}
    for one, other in pairs:
        smaller, larger = sorted((group_of[one], group_of[other]), key=len)
        if smaller is not larger:
            larger += smaller
            group_of.update(dict.fromkeys(smaller, larger))
    return [group for id, group in group_of.items() if group[0] == id]


def _sentence(
    record: Record, ids: list[str], texts: dict[str, str], repeaters: set[str], voices: set[str]
) -> Sentence:
    owner = record.owner
    claims = sorted((record.claims[id].claim for id in ids), key=order_of)
    voice = min(
        claims,
        key=lambda c: (
            c.id not in owner.wording,
            c.id not in voices,
            c.id not in owner.moved,
            c.id in repeaters,
        ),
    )
    state: State = "current"
    until = None
    if any(id in owner.deleted for id in ids):
        state = "deleted"
    elif all(is_superseded(record, id) for id in ids):
        state = "history"
        ends = [
            min(filter(None, record.superseded[id].values()), key=moment, default=None)
            for id in ids
        ]
        until = max(ends, key=moment)
    wording = owner.wording.get(voice.id)
    written = by_name(texts[voice.id], "" if voice.note else record.owners_name, claims)
    text = written if wording is None else plain(wording)
    section = record.claims[voice.id].section
    is_as_cited = wording is None or voice.note
    cited = tuple(c for c in claims if is_as_cited or still_supports(record, c, written, text))
    order = order_of(voice)
    return Sentence(
        voice.id, text, wording, section, tuple(claims), state, until, order, written, cited
    )
