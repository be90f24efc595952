"""Steps that decide whether a thing has earned a page, and where on it each claim goes."""

from collections.abc import Sequence

from wikiwright.domain.dates import undated
from wikiwright.ledger import claims, entities, sections, splits
from wikiwright.ledger.chunks import read_chunk, read_messages
from wikiwright.ledger.database import Connection
from wikiwright.ledger.jobs import add_jobs
from wikiwright.ledger.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages import infobox
from wikiwright.stages.reconcile import time_order
from wikiwright.stages.sections import (
    FIXED_HEADINGS,
    LEAD_SENTENCES,
    propose_heading,
    takes_statements,
    vote,
    worth_a_vote,
)
from wikiwright.stages.segment import prose
from wikiwright.stages.words import find_name
from wikiwright.tasks.steps.context import gathering_job
from wikiwright.tasks.work import Effect, Work, nothing
from wikiwright.vault.edits import LEAD, Claim
from wikiwright.vault.policy import Notability

_TYPE_CONTEXT = 160
_LESSONS_PER_CONVERSATION = 3


def create(work: Work) -> Effect:
    entity_id, bar = str(work.job.entity_id), work.policy.notability

    def effect(conn: Connection) -> None:
        entity = entities.read_entity(conn, entity_id, lock=True)
        held = sorted(claims.entity_claims(conn, entity_id, "held"), key=time_order)
        if not (entity.notable or _is_notable(conn, entity_id, held, bar)):
            return
        # Only now that the thing has earned a page are the answers about it worth reading.
        for asked in entities.questions_about(conn, entity_id, _LESSONS_PER_CONVERSATION):
            chunk, key = read_chunk(conn, asked.chunk_id), stable_id(asked.message_id, entity_id)
            add_jobs(conn, [gathering_job("learn", key, chunk, mention=asked.id)])
        if not held:
            return
        entities.set_notable(conn, entity_id)
        opening = _opening(held, claims.entity_claims(conn, entity_id, "queued", "placed"))
        claims.set_state(conn, [claim.id for claim in held], "queued")
        jobs = []
        if entity.type is None:
            first, group = (opening or held)[0], f"type:{entity_id}"
            about = {"claim": first.id}
            jobs.append(NewJob("type", entity_id, first.source.id, about, entity_id, group=group))
        lead = sections.ensure_section(conn, entity_id, LEAD)
        lead_is_open = not opening and sections.count_placed(conn, lead.id) < LEAD_SENTENCES
        choices = [
            section
            for section in sections.largest_first(conn, entity_id)
            if takes_statements(section.heading) and (section != lead or lead_is_open)
        ]
        for claim in held:
            if claim in opening:
                jobs.append(_patch_job(claim, entity_id, lead.id))
            else:
                jobs += _voting_jobs(claim, entity_id, choices)
        add_jobs(conn, jobs)

    return effect


def choose_type(work: Work) -> Effect:
    if not (found := claim_of(work)):
        return nothing
    claim, entity_id = found
    types = work.policy.types
    said = work.read(read_messages, claim.source.id, claim.position, claim.position + 1)
    # The sentences around a name say more about its type than one claim does.
    around = prose(said[0].text[claim.offset :])[:_TYPE_CONTEXT] if said else ""
    context = around if find_name(claim.subject, around) else undated(claim.text)
    if work.read(claims.is_main_subject, claim, entity_id):
        context = f"{claim.source.title[:_TYPE_CONTEXT]}: {context}"
    chosen = infobox.choose_type(work, claim.subject, context, types) if types else None
    if chosen is None:
        return nothing
    return lambda conn: entities.set_type(conn, entity_id, chosen, types[chosen].kind)


def section(work: Work) -> Effect:
    if not (found := claim_of(work)):
        return nothing
    claim, entity_id = found
    for offered in work.read(sections.entity_sections, entity_id):
        if offered.id == work.job.section_id:
            margin = vote(work, undated(claim.text), offered.heading)
            return lambda conn: sections.add_vote(conn, claim.id, str(work.job.section_id), margin)
    return nothing


def heading(work: Work) -> Effect:
    if not (found := claim_of(work)):
        return nothing
    claim, entity_id = found
    voted = work.read(sections.best_section, claim.id)
    title = voted.heading if voted else propose_heading(work, undated(claim.text), claim.kind)

    def effect(conn: Connection) -> None:
        chosen = sections.ensure_section(conn, entity_id, title)
        child = splits.heir_of(conn, chosen.id)
        if child is None:
            add_jobs(conn, [_patch_job(claim, entity_id, chosen.id)])
            return
        # The section has become an article, whose own sections now get the vote.
        splits.hand_down(conn, claim.id, child)
        choices = [s for s in sections.largest_first(conn, child) if s.heading != LEAD]
        add_jobs(conn, _voting_jobs(claim, child, choices, key=f"{claim.id}:{child}"))

    return effect


def claim_of(work: Work, key: str = "claim") -> tuple[Claim, str] | None:
    """The job's claim and the entity that it is filed under now."""
    found = work.read(claims.read_claim, work.job.payload[key])
    if found:
        work.claims.add(found[0].id)
        work.messages.add(found[0].message)
    return found


def _is_notable(conn: Connection, entity_id: str, held: Sequence[Claim], bar: Notability) -> bool:
    if any(claim.role == "user" for claim in held):
        return True
    conversations, messages = entities.count_returns(conn, entity_id)
    return conversations >= bar.conversations or messages >= bar.messages


def _opening(new: Sequence[Claim], older: Sequence[Claim]) -> list[Claim]:
    """The lead is what the user first said of the thing, whenever that is processed."""
    new, older = ([c for c in claims if c.kind not in FIXED_HEADINGS] for claims in (new, older))
    if not new:
        return []
    first = min([*new, *older], key=lambda claim: (claim.role != "user", time_order(claim)))
    if first not in new:
        return []
    return [claim for claim in new if claim.message == first.message][:LEAD_SENTENCES]


def _voting_jobs(
    claim: Claim, entity_id: str, choices: Sequence[sections.Section], key: str = ""
) -> list[NewJob]:
    about, group, source = {"claim": claim.id}, f"vote:{claim.id}", claim.source.id
    asked = worth_a_vote(claim.text, [choice.heading for choice in choices])
    votes = [
        NewJob("section", f"{claim.id}:{choice.id}", source, about, entity_id, choice.id, group)
        for choice in choices
        if choice.heading in asked and claim.kind not in FIXED_HEADINGS
    ]
    return [*votes, NewJob("heading", key or claim.id, source, about, entity_id, waits_for=group)]


def _patch_job(claim: Claim, entity_id: str, section_id: str) -> NewJob:
    about, typed = {"claim": claim.id}, f"type:{entity_id}"
    return NewJob("patch", claim.id, claim.source.id, about, entity_id, section_id, waits_for=typed)
