"""The librarian's questions, and drafts beside their source text, to promote or reject."""

from functools import partial
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.knowledge.statements import Draft, count_drafts, list_drafts
from wikiwright.stages.grounding import Reason
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.record.records import Record
from wikiwright.vault.write import talk_pages
from wikiwright.web.acting import Action, Form, action_route
from wikiwright.web.marking import marked, spans_of
from wikiwright.web.paging import Paging, number_in
from wikiwright.web.site import render, site_of, text_in
from wikiwright.web.urls import anchor, article_url, chat_url
from wikiwright.workers.committer import curation
from wikiwright.workers.committer.refiling import Fold, MoveSentence
from wikiwright.workers.committer.upkeep import Settle, SplitSection
from wikiwright.workers.inbox import MOST_QUESTIONS, open_signals
from wikiwright.workers.review import Verdict, review_request

_DRAFTS_PER_PAGE = 25
_MARGIN = 400  # characters of the message shown on each side of the quotes
# The page has no accounts, so a decision is recorded as the owner's.
_REVIEWER = "owner"
REASONS: dict[str, str] = {
    Reason.ABSENT: "No words of the chat were found to back it.",
    Reason.TOO_SHORT: "The words behind it are too few to go by.",
    Reason.NOT_IN_SOURCE: "The words that it quotes are not in the chat.",
    Reason.TOO_PLENTIFUL: "It is pieced together from too many places.",
    Reason.UNSUPPORTED: "The chat doesn't clearly say this.",
    Reason.FICTION: "It seems to come from a story or a game.",
    Reason.QUOTED: "It seems to come from someone else's text.",
    Reason.SECRET: "It seems to hold a password or a key.",
}


def drafts(request: Request) -> Response:
    with site_of(request).connection() as conn:
        page = Paging(request, _DRAFTS_PER_PAGE, count_drafts(conn))
        waiting = list_drafts(conn, page.size, page.offset)
    shown = [(d, REASONS.get(d.reason, d.reason), _excerpt(d), _source_url(d)) for d in waiting]
    signals = [] if page.offset else open_signals(site_of(request).vault)[:MOST_QUESTIONS]
    asked = [(*pair, talk_pages.summary(*pair), talk_pages.evidence(*pair)) for pair in signals]
    return render(request, "drafts.html", drafts=shown, page=page, questions=asked)


def answer(request: Request, form: Form) -> Action:
    id, reply = text_in(request, "id"), form.get("answer")
    found = [pair for pair in open_signals(site_of(request).vault) if pair[1].id == id]
    if not found:
        raise WikiwrightError("That question has been answered already, or is gone.")
    record, signal = found[0]
    links = {article_url(record.stem): record.title}
    if reply == "yes" and (agreed := _agreeing(record, signal)):
        return Action(agreed, "/drafts", links)
    keep = int(reply) if reply in ("1", "2") and signal.kind == "CONTRADICTION" else None
    return Action(Settle(entity=record.entity, signal=id, keep=keep), "/drafts", links)


def _agreeing(record: Record, signal: Signal) -> curation.Request | None:
    match signal.kind, signal.other:
        case "MERGE", str(other):
            ids = {record.title: record.entity, signal.title: other}
            source, target = (ids[title] for title in talk_pages.twins(record, signal))
            return curation.Merge(source=source, target=target)
        case "MISFILED", str(other):
            return MoveSentence(entity=record.entity, claims=list(signal.claims), to=other)
        case "SPLIT", _:
            return SplitSection(entity=record.entity, heading=signal.heading, title=signal.title)
        case "STRAY", _:
            return Fold(entities=[record.entity])
    return None


def decide(verdict: Verdict, request: Request, form: Form) -> Action:
    with site_of(request).connection() as conn:
        found = list_drafts(conn, id=text_in(request, "id"))
    if not found:
        raise WikiwrightError("That draft has been decided on already, or is gone.")
    [draft] = found
    links = {_source_url(draft): "Its chat"}
    if verdict == "promoted":
        links[f"/search?{urlencode({'q': draft.text})}"] = "Find it in the wiki"
    at = f"/drafts?from={offset}" if (offset := number_in(request, "from")) else "/drafts"
    at += f"#draft-{anchor(neighbour)}" if (neighbour := form.get("neighbour")) else ""
    return Action(review_request([draft.id], verdict, _REVIEWER), at, links)


def _source_url(draft: Draft) -> str:
    start, end = min(spans_of(draft.message, draft.quotes), default=(0, 0))
    return chat_url(draft.conversation_id, draft.position, at=start, to=end)


def _excerpt(draft: Draft) -> Markup:
    """The part of the message around the quotes, with those marked."""
    text = draft.message
    spans = spans_of(text, draft.quotes) or [(0, 0)]
    start, end = max(min(spans)[0] - _MARGIN, 0), max(end for _, end in spans) + _MARGIN
    shown = ("…" if start else "") + text[start:end] + ("…" if text[end:] else "")
    return marked(shown, spans_of(shown, draft.quotes, _MARGIN))


ROUTES = [
    Route("/drafts", drafts),
    action_route("/questions/{id}", answer),
    action_route("/drafts/{id}/promote", partial(decide, "promoted")),
    action_route("/drafts/{id}/reject", partial(decide, "rejected")),
]
