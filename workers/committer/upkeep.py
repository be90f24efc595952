"""Wikify, as the committer carries it out: it plans a round's jobs, and later lands their edits."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import ValidationError

from wikiwright.domain.claims import Frozen
from wikiwright.domain.pages import GATHERING
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge.answers import read_policy
from wikiwright.ledger.queue import upkeep
from wikiwright.ledger.queue.jobs import add_jobs
from wikiwright.ledger.queue.jobspec import NewJob
from wikiwright.names import stable_id
from wikiwright.stages.backfill import is_untyped, manifest_hash
from wikiwright.tasks.steps.wikify_plan import Planner
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.vault.record.edits import Edit, Signal, Split
from wikiwright.vault.record.index import Index
from wikiwright.vault.record.records import Record
from wikiwright.vault.wikify import front_pages
from wikiwright.vault.wikify.splitting import split
from wikiwright.vault.wikify.structure import tidy_all
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.preview import diff, summarize
from wikiwright.vault.write.talk_pages import LOOSE_ENDS_PATH, loose_ends
from wikiwright.workers.committer.hands import Hands
from wikiwright.workers.committer.outlines import read_outline


class PlanRound(Frozen):
    command: Literal["wikify-plan"] = "wikify-plan"
    # None means every article that has changed.
    entities: list[str] | None = None
    # When the pass began. Its later rounds don't ask again what it has asked.
    since: datetime
    confidence: float
    cooldown_days: float
    generative: bool = False
    behind_imports: bool = False
    is_under_way: bool = False


class FinishRound(Frozen):
    command: Literal["wikify-finish"] = "wikify-finish"
    entities: list[str] | None = None
    dry_run: bool = False
    is_under_way: bool = True


class SplitSection(Frozen):
    command: Literal["split"] = "split"
    entity: str
    heading: str
    title: str | None = None


class Settle(Frozen):
    command: Literal["settle"] = "settle"
    entity: str
    signal: str
    # Which of a contradiction's statements holds, from 1. None dismisses the signal.
    keep: int | None = None


Upkeep = PlanRound | FinishRound | SplitSection | Settle


class Wikifier(Hands):
    def carry_out(self, request: Upkeep) -> dict[str, Any]:
        match request:
            case PlanRound():
                return self._plan(request)
            case FinishRound():
                return self._finish(request)
            case SplitSection():
                return self._split(request)
            case Settle():
                return self._settle(request)

    def _plan(self, request: PlanRound) -> dict[str, Any]:
        conn, policy = self.conn, read_policy(self.conn)
        types, cooldown = policy.types, timedelta(days=request.cooldown_days)
        retrying = upkeep.Retrying(
            request.since, manifest_hash(types), cooldown, request.generative
        )
        due = set(upkeep.due_for_typing(conn, retrying))
        upkeep.mark_untidy(conn, due if request.entities is None else request.entities)
        change = Change(self.writer.root, self.writer.contents)
        if request.entities is None and not request.is_under_way:
            upkeep.mark_untidy(conn, _may_hold_facts_on(change.index, upkeep.untidy(conn, None)))
        entities = upkeep.untidy(conn, request.entities)
        outlines = {e: outline for e in entities if (outline := read_outline(change, e))}
        untyped = {
            entity
            for entity, outline in outlines.items()
            if is_untyped(outline.record, types) and not outline.record.is_owners_alone
        }
        tried = upkeep.last_type_attempts(conn, untyped)
        jobs: list[NewJob] = []
        for entity, outline in outlines.items():
            planner = Planner(outline, policy, request.behind_imports)
            jobs += planner.jobs()
            if entity in untyped and (entity in due or entity not in tried):
                after = tried.get(entity), retrying.manifest
                jobs.append(planner.type_job(after, request.confidence, request.generative))
        upkeep.mark_tidy(conn, set(entities) - outlines.keys())
        upkeep.drop_type_attempts(conn, set(entities) - untyped)
        upkeep.store_outlines(conn, outlines)
        return {"articles": len(outlines), "jobs": add_jobs(conn, jobs)}

    def _finish(self, request: FinishRound) -> dict[str, Any]:
        conn, writer = self.conn, self.writer
        entities = upkeep.untidy(conn, request.entities, only_planned=True)
        with writer.changing() as change:
            edits, malformed = self._proposals(change, request.entities)
            outcome = writer.apply(change, edits)
            change.mark_stale(entities)
            tidy_all(change, [*entities, *change.before()])
            front_pages.start(change)
            front_pages.refresh(change)
            ends = loose_ends(writer.root, writer.index)
            change.extra[LOOSE_ENDS_PATH] = ends.page
            report = summarize(change) | {"refused": len(outcome.refused)}
            report |= {"orphans": ends.orphans, "dead_links": ends.dead_links}
            if request.dry_run:
                report["diff"] = diff(change)
                change.abandon()
                return report
            writer.commit_edits(change, "Tidy", edits, outcome)
        outcome.refused |= malformed
        upkeep.mark_tidy(conn, entities)
        self.note(outcome)
        return report

    def _proposals(
        self, change: Change, named: list[str] | None
    ) -> tuple[list[Edit], dict[str, str]]:
        edits, malformed = [], {}
        for row in upkeep.proposals(self.conn, named):
            try:
                edit = Edit.model_validate(row.body).model_copy(update={"id": row.id})
            except ValidationError:
                malformed[row.id] = "the edit is malformed"
                continue
            edits.append(_with_consent(change, edit, is_named=named is not None))
        for record in filter(None, map(change.record, named or ())):
            # Naming an article is the consent that its SPLIT signals were waiting for.
            for signal in (s for s in record.signals if s.kind == "SPLIT"):
                operation = _split_as_asked(record, signal.heading, signal.title)
                id, title = stable_id("split", signal.id), record.title
                edits.append(
                    Edit(id=id, entity=record.entity, title=title, operations=(operation,))
                )
        return edits, malformed

    def _split(self, request: SplitSection) -> dict[str, Any]:
        writer = self.writer
        with writer.changing() as change:
            record = change.record(request.entity)
            if record is None:
                raise WikiwrightError("That article is gone. Run `wikiwright check`.")
            try:
                child = split(
                    change, record.entity, _split_as_asked(record, request.heading, request.title)
                )
            except (RefusedError, BrokenPageError) as error:
                headings = "; ".join(sorted(filter(None, record.headings))) or "none"
                raise WikiwrightError(
                    f"Nothing was changed: {error}. The sections of {record.title}: {headings}."
                ) from None
            if child is None:
                raise WikiwrightError("That section has been split off already.")
            title = writer.store.sheets[child].title
            self.note(writer.commit(change, f"Split {title} off {record.title}"))
        return {"article": writer.store.sheets[child].stem}

    def _settle(self, request: Settle) -> dict[str, Any]:
        writer = self.writer
        with writer.changing() as change:
            with change.editing(request.entity) as sheet:
                for signal in (s for s in sheet.signals if s.id == request.signal):
                    sheet.owner.dismissed.append(signal.id)
                    for number, claim in enumerate(signal.claims if request.keep else (), 1):
                        with writer.store.deciding(claim) as decided:
                            decided.owner.holds = (
                                decided.owner.holds if number == request.keep else False
                            )
            self.note(writer.commit(change, f"Settle a question about {sheet.title}"))
        return {"article": sheet.stem}


def _may_hold_facts_on(index: Index, entities: list[str]) -> set[str]:
    """The areas that name these projects or people, perhaps from before they had a page."""
    kinds = {entity: index.summaries[entity].kind for entity in entities if entity in index.cards}
    names = (
        n
        for e, kind in kinds.items()
        if kind in ("project", "person")
        for n in index.cards[e].names
    )
    naming = {entity for name in names for entity in index.mentioning(name)}
    return {entity for entity in naming if index.summaries[entity].kind in GATHERING}


def _with_consent(change: Change, edit: Edit, is_named: bool) -> Edit:
    """A split that would move the owner's text becomes a signal, unless they named the article."""
    operation = edit.operations[0] if edit.operations else None
    if not isinstance(operation, Split) or not (outline := read_outline(change, edit.entity)):
        return edit
    heading, record = operation.heading, outline.record
    signal = Signal(
        id=stable_id("split", edit.entity, heading, length=8),
        kind="SPLIT",
        heading=heading,
        sentences=len(outline.texts_under(heading)),
        title=operation.title,
    )
    is_theirs = heading in outline.owners or any(
        sentence.wording or sentence.id in record.owner.moved for sentence in outline.under(heading)
    )
    if signal.id in record.owner.dismissed or (is_theirs and not is_named):
        return edit.model_copy(update={"operations": (signal,)})
    allowed = operation.model_copy(update={"by_owner": is_named})
    return edit.model_copy(update={"operations": (allowed,)})


def _split_as_asked(record: Record, heading: str, title: str | None) -> Split:
    aspect = f"{record.title} ({heading})"
    is_specific = title not in (None, aspect)
    return Split(heading=heading, title=title or aspect, is_specific=is_specific, by_owner=True)
