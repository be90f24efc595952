"""Conversations: reading one at a cited message, and saying what it is."""

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wikiwright.domain.claims import ENTRY
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.reports import chats
from wikiwright.ledger.reports.chats import Chat, Turn
from wikiwright.reading.index.transcript_index import open_transcript_index
from wikiwright.reading.ledger_search import update_transcript_index
from wikiwright.reading.matching import Span, matches
from wikiwright.reading.search_terms import filter_key, filter_words, query_of
from wikiwright.reading.wiki import Wiki, private_by_source_page
from wikiwright.stages.grounding import Reason
from wikiwright.vault.git.purging import purge_obstacle, remotes_of
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.record.privacy import marked_conversations
from wikiwright.vault.record.stored import read_decisions
from wikiwright.web.acting import Action, Form, action_route
from wikiwright.web.chat_findings import as_shown, findings_of, quotes_by_message
from wikiwright.web.chat_markdown import shown_message
from wikiwright.web.marking import spans_of
from wikiwright.web.paging import Paging, number_in
from wikiwright.web.site import render, site_of, text_in
from wikiwright.web.urls import chat_url
from wikiwright.workers.committer.asking import carry_out, catch_up
from wikiwright.workers.committer.curation import ForgetConversation, Redo
from wikiwright.workers.committer.refiling import Hide, Mark
from wikiwright.workers.forgetting import Forgetting, finish_purge

_CHATS_PER_PAGE, _MESSAGES_PER_PAGE = 100, 50
_FICTION, _OTHERS, _PRIVATE = "fiction", "someone else's", "private"
_ID = re.compile(r"[\w-]{1,128}")


def chat_list(request: Request) -> Response:
    site, words, wanted = site_of(request), text_in(request, "filter"), text_in(request, "marked")
    with site.wiki() as wiki:
        marks = marks_of(wiki)
    with site.connection() as conn:
        ids = [id for id in titled(conn, words) if not wanted or wanted in marks.get(id, ())]
        page = Paging(request, _CHATS_PER_PAGE, len(ids))
        shown = chats.read_chats(conn, ids[page.offset : page.end])
    choices = {"filter": words, "marked": wanted, "every_mark": (_FICTION, _OTHERS, _PRIVATE)}
    return render(request, "chats.html", 200, chats=shown, page=page, marks=marks, **choices)


def titled(conn: Connection, typed: str) -> list[str]:
    """The chats that have each of the words in their title, newest first."""
    words = filter_words(typed)
    keys = ((id, filter_key(title)) for id, title in chats.chat_titles(conn).items())
    return [id for id, key in keys if all(word in key for word in words)]


def marks_of(wiki: Wiki) -> dict[str, list[str]]:
    """By chat, what its owner has said of it."""
    decisions = read_decisions(wiki.vault)
    marks = {
        id: [_FICTION if reason == Reason.FICTION else _OTHERS]
        for id, reason in decisions.disowned.items()
    }
    for id in set(marked_conversations(wiki.vault, private_by_source_page(wiki))):
        marks.setdefault(id, []).append(_PRIVATE)
    return marks


def chat_page(request: Request) -> Response:
    site, chat = site_of(request), _chat(request)
    with site.wiki() as wiki:
        pages, claims = findings_of(wiki, chat.id)
        marks = marks_of(wiki).get(chat.id, [])
        is_marked_in_vault = chat.id in private_by_source_page(wiki)
    wanted = number_in(request, "message") - 1
    page = Paging(
        request, _MESSAGES_PER_PAGE, chat.messages, showing=None if wanted < 0 else wanted
    )
    with site.connection() as conn:
        turns = chats.read_turns(conn, chat.id, page.offset, page.size)
    quotes, shown = quotes_by_message(claims), quotes_by_message(map(as_shown, claims))
    # Without the transcript, the vault still has what it quotes.
    turns = turns or [Turn(n, "quoted", None, None, "\n\n…\n\n".join(q)) for n, q in quotes.items()]
    return render(
        request,
        "chat.html",
        chat=chat,
        page=page,
        turns=[(t, *_shown(request, t, shown.get(t.position, []), wanted)) for t in turns],
        pages=pages,
        marks=marks,
        is_disowned=_FICTION in marks or _OTHERS in marks,
        is_private=_PRIVATE in marks,
        is_marked_in_vault=is_marked_in_vault,
        is_entry=chat.source == ENTRY,
    )


def forget_preview(request: Request) -> Response:
    chat = _chat(request)
    forgetting, repository = _forgetting(request, chat), Repository(site_of(request).vault)
    return render(
        request,
        "forget.html",
        chat=chat,
        preview=forgetting.effects(),
        other_chats=forgetting.other_chats,
        remotes=remotes_of(repository),
        obstacle=purge_obstacle(repository),
    )


def act_on_chat(request: Request, form: Form) -> Action:
    action, vault = request.path_params["action"], site_of(request).vault
    try:
        chat = _chat(request)
    except HTTPException:
        raise WikiwrightError("That chat is gone.") from None
    ids, here = [chat.id], chat_url(chat.id)
    links = {here: chat.title or "The chat"}
    match action:
        case "fiction":
            mark = Mark(conversations=ids, reason=Reason.FICTION)
            return Action(mark, here, links | {"/drafts": "Drafts"})
        case "mine":
            again = Redo(conversations=(chat.id,))
            return Action(
                Mark(conversations=ids, reason=None),
                here,
                links | {"/": "Progress"},
                lambda conn: carry_out(vault, conn, again),
            )
        case "private" | "public":
            hide = Hide(conversations=ids, is_private=action == "private")
            return Action(hide, here, links)
        case "forget":
            return _forget(vault, _forgetting(request, chat), form.get("history"))
    raise HTTPException(404)


def _forget(vault: Path, forgetting: Forgetting, history: str | None) -> Action:
    repository = Repository(vault)
    purge = history == "purge" if history else not remotes_of(repository)
    if purge and (obstacle := purge_obstacle(repository)):
        raise WikiwrightError(f"{obstacle} Or keep the history. Nothing was changed.")

    def see_to_the_rest(conn: Connection) -> dict[str, Any]:
        left = forgetting.said_elsewhere() | forgetting.clear_traces(conn).by_heading()
        try:
            finish_purge(vault, conn)
        except WikiwrightError as error:
            left["The purge failed"] = [str(error)]
        return {"left": list(left.items())}

    keepers = "Your" if purge else "Git history, your"
    return Action(
        forgetting.request.model_copy(update={"purge": purge}),
        "/chats",
        then=see_to_the_rest,
        said=f"Forgot the chat. {keepers} export files and any clone or backup still hold it.",
    )


def _chat(request: Request) -> Chat:
    id = text_in(request, "id")
    with site_of(request).connection() as conn:
        chat = chats.read_chat(conn, id) if _ID.fullmatch(id) else None
    if chat is None:
        raise HTTPException(404)
    return chat


def _shown(request: Request, turn: Turn, quotes: list[str], wanted: int) -> tuple[Markup, bool]:
    """Its text, and whether the page opens at the message as a whole."""
    at, to = number_in(request, "at"), number_in(request, "to")
    spans = spans_of(turn.text, quotes, at)
    if turn.position != wanted:
        return shown_message(turn, spans, None), False
    if words := text_in(request, "q"):
        spans = _found(request, turn.text, words)
    nearest = min(spans, key=lambda span: abs(span[0] - at), default=None)
    chosen = (at, to) if at < to <= len(turn.text) else nearest
    text = shown_message(turn, spans, chosen)
    return text, '<mark id="here"' not in text


def _found(request: Request, text: str, words: str) -> list[Span]:
    """What a search for these words found here, perhaps under another spelling."""
    site = site_of(request)
    with site.connection() as conn:
        update_transcript_index(conn, site.vault)
    with open_transcript_index(site.vault) as index:
        return list(matches(text, query_of(index, words).phrases))


def _forgetting(request: Request, chat: Chat) -> Forgetting:
    site = site_of(request)
    with site.connection() as conn:
        catch_up(site.vault, conn)
        return Forgetting(site.vault, conn, ForgetConversation(conversation=chat.id), chat.title)


ROUTES = [
    Route("/chats", chat_list),
    Route("/chats/{id}", chat_page),
    Route("/chats/{id}/forget", forget_preview),
    action_route("/chats/{id}/{action}", act_on_chat),
]
