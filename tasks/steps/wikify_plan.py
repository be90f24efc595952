"""The jobs that an article needs. A job's key is made of what it reads, so none is done twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wikiwright.ledger.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages import lead
from wikiwright.stages.backfill import link_fields
from wikiwright.stages.focus import may_split
from wikiwright.stages.infobox import signalled_fields
from wikiwright.stages.signals import unsettled_pairs
from wikiwright.stages.tighten import clusters
from wikiwright.stages.words import find_name
from wikiwright.vault.absorb import section_for
from wikiwright.vault.edits import LEAD, Claim
from wikiwright.vault.outline import Outline
from wikiwright.vault.policy import Policy
from wikiwright.vault.sentences import Sentence, sentences_of

_MOST_LINKING_CLAIMS = 8


def merge_signal_id(one: str, other: str) -> str:
    return stable_id("twin", *sorted((one, other)), length=8)


def linked_in(claim: Claim, outline: Outline) -> list[str]:
    """Other articles' names, as the claim spells them."""
    found = (
        next(filter(None, (find_name(name, claim.text) for name in names)), None)
        for names in outline.linked
    )
    return [match[0] for match in found if match]


@dataclass(frozen=True)
class Planner:
    outline: Outline
    policy: Policy
    # A scheduled pass gives way to imports.
    behind: bool

    def jobs(self) -> Iterator[NewJob]:
        outline, record = self.outline, self.outline.record
        for other, title in outline.namesakes.items():
            yield self._job(
                "twin",
                merge_signal_id(record.entity, other),
                sorted([title, record.title]),
                other=other,
            )
        for heading in sorted(record.headings):
            if may_split(outline, heading, self.policy.upkeep):
                section = section_for(record, heading)
                texts = outline.texts_under(heading)
                yield self._job(
                    "focus", section, texts, claims=_ids(outline.under(heading)), section=section
                )
        yield from self.field_jobs(record.type.casefold())
        yield from self._tightening_jobs()
        yield from self._lead_jobs()
        for pair in unsettled_pairs(self._plain_claims()):
            yield self._job("clash", claims=[claim.id for claim in pair])

    def type_job(self, after: object, confidence: float, generative: bool) -> NewJob:
        record = self.outline.record
        asked = {"confidence": confidence, "generative": generative, "behind": self.behind}
        return self._job(
            "retype", record.entity, after, asked, claims=_ids(self.outline.current()), **asked
        )

    def field_jobs(self, type_name: str) -> Iterator[NewJob]:
        article_type = self.policy.types.get(type_name)
        offered = {(offer.claim, offer.field) for offer in self.outline.record.offers}
        for claim in self._claims_about_it():
            for field in signalled_fields(claim, article_type) if article_type else ():
                if (claim.id, field) not in offered:
                    yield self._job("refill", field, claims=[claim.id], field=field)

    def link_jobs(self, type_name: str) -> list[NewJob]:
        fields = link_fields(self.policy.types[type_name])
        offering = {offer.claim for offer in self.outline.record.offers if offer.field in fields}
        return [
            self._job("relate", fields, claims=[claim.id], type=type_name)
            for claim in self._claims_about_it()
            if fields and claim.id not in offering and linked_in(claim, self.outline)
        ][:_MOST_LINKING_CLAIMS]

    def _tightening_jobs(self) -> Iterator[NewJob]:
        record = self.outline.record
        done = {rewording.claims for rewording in record.rewordings}
        moved = set(record.owner.moved)
        by_heading: dict[str, list[Claim]] = {}
        for claim in self._plain_claims():
            if claim.id not in moved:
                heading = record.sections[record.claims[claim.id].section]
                by_heading.setdefault(heading, []).append(claim)
        for claims in by_heading.values():
            for group in clusters(claims):
                if (ids := tuple(claim.id for claim in group)) not in done:
                    yield self._job("tighten", claims=list(ids))

    def _lead_jobs(self) -> Iterator[NewJob]:
        outline, record = self.outline, self.outline.record
        shown = [id for id, written in record.view.sentences.items() if written.heading == LEAD]
        if not outline.owners.get(LEAD):
            openers, news = _ids(lead.openers(outline)), lead.latest_news(outline)
            is_behind = news is not None and news.id not in shown
            if len(openers) > 1 or is_behind or (openers and openers != shown[:1]):
                yield self._job("lead", claims=[*openers, *_ids([news] if news else [])])
        for sentence in lead.overflow(outline, self.policy.upkeep.lead_sentences):
            yield self._job("rehome", claims=[sentence.id])

    def _claims_about_it(self) -> list[Claim]:
        """Those that name no other article first. Their values would be that article's."""
        about = []
        for claim in self._plain_claims():
            own = find_name(claim.subject, claim.text)
            before = claim.text[: own.start()] if own else claim.text
            if not any(other in before for other in linked_in(claim, self.outline)):
                about.append(claim)
        return about

    def _plain_claims(self) -> list[Claim]:
        """The claim behind each current sentence before tightening, less the owner's wordings."""
        record = self.outline.record
        owner = record.owner
        theirs = {
            id
            for rewording in record.rewordings
            if any(id in owner.wording or id in owner.deleted for id in rewording.claims)
            for id in rewording.claims
        }
        return [
            record.claims[sentence.id].claim
            for sentence in sentences_of(record.model_copy(update={"rewordings": []}))
            if sentence.state == "current"
            and sentence.wording is None
            and sentence.id not in theirs
        ]

    def _job(self, stage: str, *read: object, **payload: Any) -> NewJob:
        entity = self.outline.record.entity
        key = stable_id(*read, *payload.get("claims", ()), "" if stage == "twin" else entity)
        return NewJob(stage, key, None, payload, entity, is_background=self.behind)


def _ids(sentences: Sequence[Sentence]) -> list[str]:
    return [sentence.id for sentence in sentences]
