"""The librarian's own steps. Each reads its article's outline, and proposes edits."""

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.domain.pages import GATHERING, ME
from wikiwright.names import stable_id
from wikiwright.stages import lead
from wikiwright.stages.backfill import link_fields, name_link
from wikiwright.stages.focus import find_split, limits_for
from wikiwright.stages.recheck import recheck as rechecked
from wikiwright.stages.subjects import choose_home
from wikiwright.stages.tighten import clusters, halves
from wikiwright.stages.tighten import tighten as tighter
from wikiwright.tasks.steps.deciding import decide, on_outline
from wikiwright.tasks.steps.wikify_plan import Planner, linked_in
from wikiwright.tasks.work import Effect, Work, nothing, spawn
from wikiwright.vault.record.edits import (
    LEAD,
    Move,
    Place,
    Reword,
    SetField,
    Signal,
)
from wikiwright.vault.record.records import section_of
from wikiwright.vault.wikify.outline import Outline


@on_outline
def relate(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim], policy = given, work.policy
    article_type = policy.types.get(work.job.payload["type"])
    if not article_type:
        return nothing
    fields, links = link_fields(article_type), []
    for target in linked_in(claim, outline):
        if field := name_link(work, claim, target, fields, grounded=policy.grounding.wikify):
            links.append(SetField(field=field, value=target, claim=claim.id))
    return decide(work, *links)


@on_outline
def group(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """Parts a section's claims into those that will share a sentence."""
    record = outline.record
    page, heading = record.page_kind, record.sections[record.claims[given[0].id].section]
    style = work.policy.layout.style(page, heading)
    in_order = sorted(given, key=lambda claim: not _introduces(outline, claim))
    written = {rewording.claims for rewording in record.rewordings}
    planner = Planner(outline, work.policy, work.job.payload["behind"])
    return spawn(
        *(
            planner.prose_job(claims, work.job.key)
            for claims in clusters(work, in_order, style, one_subject=page not in GATHERING)
            if (len(claims) > 1 or _introduces(outline, claims[0]))
            and tuple(claim.id for claim in claims) not in written
        )
    )


@on_outline
def tighten(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """If the sentence fails its checks, fewer claims may pass."""
    record, ids = outline.record, tuple(claim.id for claim in given)
    name = lead.name_in(given[0].text, record.names) if _introduces(outline, given[0]) else ""
    others = work.policy.types.keys() - {record.type.casefold()}
    grounded = work.policy.grounding.wikify
    text = tighter(work, given, grounded=grounded, introducing=name, other_types=others)
    if text:
        is_new = len(given) > 1 or text != given[0].text
        return decide(work, Reword(claims=ids, text=text)) if is_new else nothing
    written = {rewording.claims for rewording in record.rewordings}
    # Without its last claim, it may be a sentence that stands already.
    if len(given) == 1 or ids[:-1] in written:
        return nothing
    planner = Planner(outline, work.policy, work.job.payload.get("behind", False))
    return spawn(
        *(
            planner.prose_job(part, work.job.key)
            for part in halves(given)
            if (len(part) > 1 or _introduces(outline, part[0]))
            and tuple(claim.id for claim in part) not in written
        )
    )


def _introduces(outline: Outline, claim: Claim) -> bool:
    record = outline.record
    is_in_lead = record.sections[record.claims[claim.id].section] == LEAD
    return claim.id == record.opening and is_in_lead and not outline.owners.get(LEAD)


@on_outline
def refresh_lead(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    moves = []
    if candidates := lead.openers(outline):
        name = "the user" if outline.record.page_kind == ME else outline.record.title
        opener = lead.choose_opener(work, name, candidates)
        moves.append(Place(claim=opener.id, heading=LEAD, opens=True))
    if news := lead.latest_news(outline):
        moves.append(Place(claim=news.id, heading=LEAD))
    return decide(work, *moves)


@on_outline
def refile(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    """It is moved if it is about a project. With a person's name there is more room for doubt."""
    [claim] = given
    if not (named := outline.named.get(claim.id)):
        return nothing
    entity, title, kind = named
    if choose_home(work, undated(claim.text), [title, claim.area]):
        return nothing
    if kind == "project":
        return decide(work, Move(claim=claim.id, to=entity))
    id = stable_id("misfiled", claim.id, entity, length=8)
    signal = Signal(id=id, kind="MISFILED", claims=(claim.id,), other=entity, title=title)
    return decide(work, signal)


@on_outline
def recheck(work: Work, outline: Outline, given: list[Claim]) -> Effect:
    [claim] = given
    reworded = (s for s in outline.current() if s.wording is not None and claim in s.claims)
    return decide(work, *[rechecked(work, outline.record, s, claim) for s in reworded])


@on_outline
def focus(work: Work, outline: Outline, _: list[Claim]) -> Effect:
    record = outline.record
    headings = [
        h for h in record.headings if stable_id(section_of(h)) == work.job.payload["section"]
    ]
    splits = (find_split(work, outline, h, limits_for(outline, h, work.policy)) for h in headings)
    return decide(work, *list(filter(None, splits))[:1])
