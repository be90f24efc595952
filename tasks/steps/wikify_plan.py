"""The jobs that an article needs. A job's key is made of what it reads, so none is done twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wikiwright.domain.claims import Claim
from wikiwright.domain.pages import GATHERING
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages import lead
from wikiwright.stages.backfill import link_fields
from wikiwright.stages.focus import limits_for, may_split
from wikiwright.stages.signals import newly_met_pairs, unsettled_pairs
from wikiwright.stages.spelling import find_name
from wikiwright.stages.tighten import echoes
from wikiwright.vault.policy.meta_pages import Policy
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.owners_wording import check_of
from wikiwright.vault.record.records import section_of
from wikiwright.vault.record.sentences import Sentence
from wikiwright.vault.wikify.outline import Outline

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
                "route",
                merge_signal_id(record.entity, other),
                sorted([title, record.title]),
                other=other,
            )
        for heading in sorted(record.headings):
            if may_split(outline, heading, limits_for(outline, heading, self.policy)):
                section = stable_id(section_of(heading))
                texts = outline.texts_under(heading)
                yield self._job(
                    "focus", section, texts, claims=_ids(outline.under(heading)), section=section
                )
        yield from self.field_jobs(record.type.casefold())
        yield from self._lead_jobs()
        yield from self._grouping_jobs()
        yield from self._healing_jobs()

    def type_job(self, after: object, confidence: float, generative: bool) -> NewJob:
        record = self.outline.record
        asked = {"confidence": confidence, "generative": generative, "behind": self.behind}
        return self._job(
            "type", record.entity, after, asked, claims=_ids(self.outline.current()), **asked
        )

    def field_jobs(self, type_name: str) -> Iterator[NewJob]:
        fields = found.fields if (found := self.policy.types.get(type_name)) else ()
        offered = {(offer.claim, offer.field) for offer in self.outline.record.offers}
        for claim in self._claims_about_it():
            if open_fields := [field for field in fields if (claim.id, field) not in offered]:
                asked = {"fields": fields, "open": open_fields, "behind": self.behind}
                yield self._job("fields", fields, claims=[claim.id], **asked)

    def prose_job(self, claims: Sequence[Claim], after: str) -> NewJob:
        """`after` is the key of the job that grouped them. A repeat finds its answers stored."""
        return self._job("tighten", after, claims=[c.id for c in claims], behind=self.behind)

    def link_jobs(self, type_name: str) -> list[NewJob]:
        fields = link_fields(self.policy.types[type_name])
        offering = {offer.claim for offer in self.outline.record.offers if offer.field in fields}
        return [
            self._job("relate", fields, claims=[claim.id], type=type_name)
            for claim in self._claims_about_it()
            if fields and claim.id not in offering and linked_in(claim, self.outline)
        ][:_MOST_LINKING_CLAIMS]

    def _grouping_jobs(self) -> Iterator[NewJob]:
        record = self.outline.record
        claims = [claim for claim in self._plain_claims() if claim.id not in record.owner.moved]
        place = {claim.id: record.sections[record.claims[claim.id].section] for claim in claims}
        fuller = echoes([claim for claim in claims if claim.id != record.opening], claims)
        by_heading: dict[str, list[str]] = {}
        # What another section says in full is offered to that section, after its own claims.
        offered = {id: place[fuller.get(id, id)] for id in place}
        for id in sorted(place, key=lambda id: offered[id] != place[id]):
            by_heading.setdefault(offered[id], []).append(id)
        for heading, ids in by_heading.items():
            if heading == LEAD and not self._is_lead_settled():
                continue
            if len(ids) > 1 or (heading == LEAD and record.opening in ids):
                written = [r.claims for r in record.rewordings if not set(r.claims).isdisjoint(ids)]
                read = heading, written, record.opening if heading == LEAD else None
                yield self._job("group", read, claims=ids, behind=self.behind)

    def _is_lead_settled(self) -> bool:
        """Its prose would be written in vain while sentences are still coming or going."""
        outline = self.outline
        is_unopened = lead.openers(outline) and not (
            outline.record.opening or outline.owners.get(LEAD)
        )
        return not (is_unopened or lead.overflow(outline, self.policy.upkeep.lead_sentences))

    def _lead_jobs(self) -> Iterator[NewJob]:
        outline = self.outline
        openers, news = _ids(lead.openers(outline)), lead.latest_news(outline)
        if (openers or news) and not outline.owners.get(LEAD):
            yield self._job("lead", claims=[*openers, *_ids([news] if news else [])])
            if openers and not outline.record.opening:
                return
        for sentence in lead.overflow(outline, self.policy.upkeep.lead_sentences):
            yield self._job(
                "heading",
                outline.record.opening,
                claims=[sentence.id],
                page=outline.record.page_kind,
            )

    def _healing_jobs(self) -> Iterator[NewJob]:
        outline, record, claims = self.outline, self.outline.record, self._plain_claims()
        # What lodges on an area was compared there when it came.
        met = claims if record.page_kind not in GATHERING else []
        entries = (record.claims[claim.id] for claim in met)
        arrivals = [entry.claim for entry in entries if entry.came_from or entry.merged_from]
        for pair in (*unsettled_pairs(claims), *newly_met_pairs(arrivals, claims)):
            yield self._job("reconcile", claims=[claim.id for claim in pair])
        for id, (entity, _, _) in outline.named.items():
            yield self._job("refile", entity, claims=[id])
        for sentence in (s for s in outline.current() if s.wording is not None):
            for claim in sentence.claims:
                if not check_of(record, claim, sentence.text):
                    yield self._job("recheck", sentence.text, record.view.digest, claims=[claim.id])

    def _claims_about_it(self) -> list[Claim]:
        """Those that name no other article first. Their values would be that article's."""
        about = []
        for claim in self._plain_claims():
            own = find_name(claim.subject, claim.text)
            before = claim.text[: own.start()] if own else claim.text
            if not claim.is_copy and not any(
                other in before for other in linked_in(claim, self.outline)
            ):
                about.append(claim)
        return about

    def _plain_claims(self) -> list[Claim]:
        claims = self.outline.record.claims
        return [claims[sentence.id].claim for sentence in self.outline.plain()]

    def _job(self, stage: str, *read: object, **payload: Any) -> NewJob:
        entity = self.outline.record.entity
        key = stable_id(*read, *payload.get("claims", ()), "" if stage == "route" else entity)
        return NewJob(stage, key, None, payload, entity, is_background=self.behind)


def _ids(sentences: Sequence[Sentence]) -> list[str]:
    return [sentence.id for sentence in sentences]
