"""Putting sentences and pages right."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wikiwright.errors import WikiwrightError
from wikiwright.reading.entries import Author, replacing
from wikiwright.reading.wiki import Wiki
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.markdown.page import unmask
from wikiwright.vault.record.finding import record_named
from wikiwright.vault.record.records import Record
from wikiwright.vault.why import Explanation, explanations
from wikiwright.web.acting import Action, Form, action_route
from wikiwright.web.markdown import ArticleMarkdown
from wikiwright.web.site import render, site_of, text_in
from wikiwright.web.urls import article_url
from wikiwright.workers.committer.correcting import Correct, SetPages
from wikiwright.workers.committer.curation import Merge
from wikiwright.workers.committer.entries import Enter
from wikiwright.workers.committer.refiling import Fold, MoveSentence

_MOST_LINKS = 5
_WITH_A_FORM = ("merge", "fold", "delete")


def sentence_form(request: Request, typed: Form | None = None, problem: str = "") -> Response:
    with site_of(request).wiki() as wiki:
        record, sentence = _sentence(request, wiki)
        written = (record.view.sentences.get(claim.id) for claim in sentence.claims if claim.note)
        note = next(filter(None, written), None)
        shown = note and ArticleMarkdown(wiki, record.stem, None).block(unmask(note.markdown))
    return render(
        request,
        "sentence.html",
        409 if problem else 200,
        record=record,
        sentence=sentence,
        note=shown,
        facts={claim.text: claim.id for claim in sentence.claims} if sentence.is_joined else {},
        typed=typed or Form(),
        problem=problem,
        tried=request.path_params.get("action"),
    )


def correct_sentence(request: Request, form: Form) -> Action:
    vault, action = site_of(request).vault, request.path_params["action"]
    with site_of(request).wiki() as wiki:
        record, sentence = _sentence(request, wiki)
        target = _record(wiki, form.get("to", "")) if action == "move" else record
    claims = [claim.id for claim in sentence.claims]
    if "is_partial" in form:
        ticked = {c.text for c in sentence.claims if c.id in form.getlist("fact")}
        claims = [claim.id for claim in sentence.claims if claim.text in ticked]
    if not claims:
        raise WikiwrightError("Nothing was changed. Tick at least one of the sentence's facts.")
    here, links = article_url(record.stem, sentence.place), _links([target])
    if action == "move":
        if target.entity == record.entity:
            raise WikiwrightError("Nothing was changed. Name a page other than this one.")
        move = MoveSentence(entity=record.entity, claims=claims, to=target.entity)
        return Action(move, here, links)
    if action == "wrong":
        strike = Correct(command="wrong", entity=record.entity, claims=claims)
        return Action(strike, here, links)
    if action == "current":
        restore = Correct(command="current", entity=record.entity, claims=claims)
        return Action(restore, article_url(record.stem), links)
    if action != "outdated":
        raise WikiwrightError("A sentence can be wrong, outdated or still true, or be moved.")
    links = {article_url(record.stem, "History"): f"{record.title} § History"}
    if now := form.get("now", "").strip():
        owner = Author(Repository(vault).owners_name(), is_assistant=False)
        entry = Enter(entry=replacing(owner, now, record.stem, claims))
        return Action(entry, here, links)
    outdate = Correct(command="outdated", entity=record.entity, claims=claims)
    return Action(outdate, here, links)


def pages_form(request: Request, typed: Form | None = None, problem: str = "") -> Response:
    action = request.path_params["action"]
    if action not in _WITH_A_FORM:
        raise WikiwrightError(problem or "Pages can be merged, folded or deleted.")
    with site_of(request).wiki() as wiki:
        records = _records(wiki, (typed or request.query_params).getlist("page"))
    shown = {"action": action, "records": records, "typed": typed or Form(), "problem": problem}
    return render(request, "tidy.html", 409 if problem else 200, **shown)


def tidy_pages(request: Request, form: Form) -> Action:
    action, into = request.path_params["action"], form.get("into", "").strip()
    with site_of(request).wiki() as wiki:
        records = _records(wiki, form.getlist("page"))
        target = _record(wiki, into) if into or action == "merge" else None
    if target and not (records := [r for r in records if r.entity != target.entity]):
        raise WikiwrightError("Nothing was changed. Name a page other than this one.")
    entities = [record.entity for record in records]
    if action == "delete":
        return Action(SetPages(command=action, entities=entities), "/wiki")
    if action in ("private", "public"):
        at = article_url(records[0].stem) if len(records) == 1 else "/wiki"
        return Action(
            SetPages(command=action, entities=entities), at, _links(records[:_MOST_LINKS])
        )
    at, links = (article_url(target.stem), _links([target])) if target else ("/wiki", {})
    if target and action == "merge":
        merge = Merge(source=entities[0], more=tuple(entities[1:]), target=target.entity)
        return Action(merge, at, links)
    if action != "fold":
        raise WikiwrightError("Pages can be merged, folded, deleted or made private.")
    fold = Fold(entities=entities, into=target and target.entity)
    return Action(fold, at, links)


def _sentence(request: Request, wiki: Wiki) -> tuple[Record, Explanation]:
    record, id = _record(wiki, text_in(request, "page")), text_in(request, "claim")
    for item in explanations(record):
        if item.kind == "sentence" and any(claim.id == id for claim in item.claims):
            return record, item
    raise WikiwrightError(f"That sentence is no longer on {record.title}.")


def _records(wiki: Wiki, stems: list[str]) -> list[Record]:
    if not stems:
        raise WikiwrightError("Nothing was changed. Tick at least one page first.")
    return [_record(wiki, stem) for stem in dict.fromkeys(stems)]


def _record(wiki: Wiki, name: str) -> Record:
    if not name.strip():
        raise WikiwrightError("Nothing was changed. Name the page that it should go to.")
    if not (stem := wiki.find(name)):
        near = f" Did you mean {close[0]}?" if (close := wiki.near(name)) else ""
        raise WikiwrightError(f"Nothing was changed. No page is called “{name}”.{near}")
    if not (record := record_named(wiki.vault, stem)):
        raise WikiwrightError(f"The hub has not taken in {name} yet. Progress says why.")
    return record


def _links(records: list[Record]) -> dict[str, str]:
    return {article_url(record.stem): record.title for record in records}


ROUTES = [
    Route("/sentence", sentence_form),
    action_route("/sentence/{action}", correct_sentence, sentence_form),
    Route("/tidy/{action}", pages_form),
    action_route("/tidy/{action}", tidy_pages, pages_form),
]
