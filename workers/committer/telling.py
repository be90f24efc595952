"""A decision of the owner's in words, for its receipt. They may hold a fact, so never for git."""

from collections.abc import Collection, Iterable

from wikiwright.amounts import counted, listed
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import statements
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.ledger.queue.proposals import read_proposals
from wikiwright.stages.grounding import Reason
from wikiwright.vault.record.records import as_written
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.record.store import Store
from wikiwright.workers.committer.correcting import Correct, SetPages
from wikiwright.workers.committer.curation import Command, Merge, Unmerge
from wikiwright.workers.committer.entries import Enter, Withdraw
from wikiwright.workers.committer.refiling import Fold, Hide, Mark, MoveSentence
from wikiwright.workers.committer.reviewing import ReviewRequest
from wikiwright.workers.committer.upkeep import Settle, SplitSection

_MOST_NAMED = 5
_SAID = {
    "wrong": "Took out {}",
    "outdated": "Moved {} to History.",
    "current": "Took {} out of History.",
    "delete": "Deleted {}.",
    "private": "Made private: {}.",
    "public": "No longer private: {}.",
}


def told(request: Command, store: Store, conn: Connection) -> str | None:
    """Ask before it is carried out. None for a request that is no decision, or is `forget`."""

    def titles(*entities: str | None) -> str:
        return listed([store.sheets[e].title for e in entities if e in store.sheets], _MOST_NAMED)

    def chats(ids: list[str]) -> str:
        return _quoted(chat.title or "Untitled" for chat in find_conversations(conn, ids))

    match request:
        case Correct():
            return _SAID[request.command].format(_sentence(store, request.claims))
        case SetPages():
            return _SAID[request.command].format(titles(*request.entities))
        case Merge():
            return f"Merged {titles(request.source, *request.more)} into {titles(request.target)}."
        case Unmerge():
            return f"Took the name {request.name} out of {titles(request.entity)}."
        case Fold() if not request.dry_run:
            return f"Folded {titles(*request.entities)} into {titles(request.into) or 'areas'}."
        case MoveSentence():
            home = titles(request.to) or request.title
            return f"Moved {_sentence(store, request.claims)} to {home}."
        case SplitSection():
            return f"Split “{request.heading}” off {titles(request.entity)}."
        case Settle():
            return f"Settled a question about {titles(request.entity)}."
        case Enter(entry=entry) if entry.replaces:
            old = _sentence(store, entry.replaces)
            return f"Moved {old} to History. In its place: “{entry.text}”"
        case Enter(entry=entry):
            who = f"The assistant {entry.by} entered" if entry.is_assistants else "Entered"
            return f"{'Approved' if request.proposal else who} “{entry.text}”"
        case Withdraw(entries=ids):
            texts = [store.claims[id].claim.text for id in ids if id in store.claims]
            texts += [entry["text"] for id, entry in read_proposals(conn).items() if id in ids]
            return f"Withdrew {_quoted(texts)}"
        case Mark(conversations=ids, reason=None):
            return f"Marked {chats(ids)} as your own, to be read again."
        case Mark(conversations=ids):
            mark = "fiction" if request.reason == Reason.FICTION else "someone else's"
            return f"Marked {chats(ids)} as {mark}. What it said of you is among the drafts."
        case Hide(conversations=ids):
            return f"Made {chats(ids)} {'private' if request.is_private else 'public'}."
        case ReviewRequest():
            return _verdicts(request, conn)
    return None


def _verdicts(request: ReviewRequest, conn: Connection) -> str:
    what = counted(len(ids := list(request.reviews)), "draft") + "."
    if len(ids) == 1 and statements.undecided_drafts(conn, ids):
        what = _quoted([statements.read_statement(conn, ids[0]).text])
    if any(review.verdict == "promoted" for review in request.reviews.values()):
        return f"Promoted {what} A worker writes it into the wiki."
    return f"Rejected {what}"


def _sentence(store: Store, ids: Collection[str]) -> str:
    """As its page has it, unless these are only some of its facts."""
    claims = [store.claims[id].claim for id in ids if id in store.claims]
    if claims and claims[0].note:
        return f"the note “{claims[0].note.heading}”"
    for sheet in store.sheets.values():
        if sheet.has_page and any(id in sheet.view.sentences for id in ids):
            for sentence in sentences_of(as_written(store, sheet)):
                if {claim.id for claim in sentence.claims} == set(ids):
                    return f"“{sentence.text}”"
    return f"“{' '.join(sorted({claim.text for claim in claims}))}”"


def _quoted(texts: Iterable[str]) -> str:
    return listed([f"“{text}”" for text in texts], _MOST_NAMED)
