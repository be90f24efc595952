"""The owner's commands, as the committer carries them out: the vault first, then the ledger."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from wikiwright.domain.claims import Frozen
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import curation, forgetting
from wikiwright.ledger.mirror import mirroring
from wikiwright.ledger.queue.receipts import drop_receipts
from wikiwright.names import fold
from wikiwright.vault.curate import merging
from wikiwright.vault.curate.forgetting import Target, forget
from wikiwright.vault.curate.removal import clear_for_redo
from wikiwright.vault.git.purging import order_purge
from wikiwright.vault.record.forgotten import (
    FORGETTING,
    Forgotten,
    conversation_hash,
    name_hash,
    proper_hash,
)
from wikiwright.vault.record.index import Index
from wikiwright.workers.committer.amending import Amend, Amender
from wikiwright.workers.committer.bundles import import_bundle
from wikiwright.workers.committer.correcting import Correcting
from wikiwright.workers.committer.entries import Entering
from wikiwright.workers.committer.hands import Hands, Summary
from wikiwright.workers.committer.refiling import Refiling
from wikiwright.workers.committer.reviewing import Reviewing
from wikiwright.workers.committer.upkeep import Upkeep


class ForgetConversation(Frozen):
    command: Literal["forget-conversation"] = "forget-conversation"
    conversation: str
    purge: bool = False

    def target(self, conn: Connection, index: Index) -> Target:
        lone, shared = forgetting.names_used(conn, self.conversation)
        forgotten = Forgotten({conversation_hash(self.conversation)}, index)
        return Target(
            forgotten, lone_names=lone, shared_names=shared, conversation=self.conversation
        )


class ForgetThing(Frozen):
    command: Literal["forget-thing"] = "forget-thing"
    entity: str
    names: tuple[str, ...]
    # Those of the names that in lower case are everyday words.
    proper: tuple[str, ...] = ()
    purge: bool = False

    def target(self, conn: Connection, index: Index) -> Target:
        forgotten = Forgotten({*map(name_hash, self.names), *map(proper_hash, self.proper)}, index)
        return Target(forgotten, self.entity, forgetting.statements_of(conn, self.entity))


class Merge(Frozen):
    command: Literal["merge"] = "merge"
    source: str
    target: str
    # Other pages that go the same way, in the same commit.
    more: tuple[str, ...] = ()
    # The owner has agreed that a private source makes the target private.
    may_hide: bool = False


class Unmerge(Frozen):
    command: Literal["unmerge"] = "unmerge"
    entity: str
    name: str


class Redo(Frozen):
    command: Literal["redo"] = "redo"
    conversations: tuple[str, ...]


class ImportBundle(Frozen):
    command: Literal["import-okf"] = "import-okf"
    folder: str


class Reindex(Frozen):
    command: Literal["reindex"] = "reindex"


class Look(Frozen):
    """Done once the committer has taken in all that happened to the vault before it."""

    command: Literal["look"] = "look"


class TakeBack(Frozen):
    """Undoes the decision that left this receipt."""

    command: Literal["take-back"] = "take-back"
    receipt: str
    # Its name, if an assistant asks.
    assistant: str | None = None


Curation = ForgetConversation | ForgetThing | Merge | Unmerge | Redo | ImportBundle | Amend
Command = Curation | Correcting | Reviewing | Entering | Refiling | Upkeep | Reindex | Look
Request = Command | TakeBack
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="command")])


def parse_request(body: object) -> Request:
    try:
        return _REQUEST.validate_python(body)
    except ValidationError:
        raise WikiwrightError(
            "The hub doesn't know this command. Upgrade and restart it."
        ) from None


class Curator(Hands):
    def carry_out(self, request: Curation) -> Summary:
        match request:
            case ForgetConversation() | ForgetThing():
                return self._forget(request)
            case Merge():
                return self._merge(request)
            case Unmerge():
                return self._unmerge(request)
            case Redo():
                return self._redo(request)
            case Amend():
                amender = Amender(self.writer, self.conn, self.note)
                return amender.carry_out(
                    lambda id: self._forget(ForgetConversation(conversation=id))
                )
            case ImportBundle():
                return import_bundle(self.writer, self.conn, self.note, request.folder)

    def _forget(self, request: ForgetConversation | ForgetThing) -> Summary:
        writer, conn = self.writer, self.conn
        target = request.target(conn, writer.index)
        with writer.changing() as change:
            removed = forget(change, target)
            change.decide(forgotten=sorted({*writer.decisions.forgotten, *target.forgotten.hashes}))
            openings = {
                branch: [id for id in holders if id != target.conversation]
                for branch, holders in writer.decisions.openings.items()
                if branch != target.conversation
            }
            change.decide(openings=openings)
            outcome = writer.commit(change, FORGETTING)
        if request.purge:
            order_purge(writer.repository)
        self.note(outcome)
        mirroring.mirror_decisions(conn, writer.decisions)
        if isinstance(request, ForgetThing):
            forgetting.forget_thing(
                conn, request.entity, request.names, removed.claims, target.forgotten
            )
        else:
            sheets = writer.store.sheets
            kept = {fold(name) for sheet in sheets.values() for name in sheet.names}
            names = {*target.lone_names, *map(fold, removed.names)} - kept
            forgetting.forget_conversation(conn, request.conversation, names, list(sheets))
        drop_receipts(conn)
        return {"claims": len(removed.claims)}

    def _merge(self, request: Merge) -> Summary:
        writer, sources = self.writer, (request.source, *request.more)
        with writer.changing() as change:
            for source in sources:
                merging.merge(change, source, request.target, request.may_hide)
            title = writer.index.cards[request.target].names[0]
            what = f"{len(sources)} articles" if request.more else "an article"
            outcome = writer.commit(change, f"Merge {what} into {title}")
        self.note(outcome)
        for source in sources:
            curation.move_entity(self.conn, source, request.target)
        return {"article": writer.index.cards[request.target].place}

    def _unmerge(self, request: Unmerge) -> Summary:
        writer = self.writer
        with writer.changing() as change:
            entity = merging.unmerge(change, request.entity, request.name)
            title = writer.store.sheets[entity].title
            self.land(change, f"Give {title} an article of its own")
        sheet = writer.store.sheets[entity]
        curation.move_mentions(self.conn, request.entity, entity, sheet.names)
        claims = len(sheet.view.laid.placed)
        return {"article": sheet.place if sheet.has_page else None, "claims": claims}

    def _redo(self, request: Redo) -> Summary:
        writer, conversations = self.writer, set(request.conversations)
        with writer.changing() as change:
            removed = clear_for_redo(change, conversations)
            trailers = "\n".join(f"Conversation: {id}" for id in sorted(conversations))
            outcome = writer.commit(change, "Clear conversations to be read again", [trailers])
        self.note(outcome)
        curation.read_again(self.conn, conversations)
        # The claims that the owner's decisions kept in the vault.
        kept = [claim for id in conversations for claim in writer.store.said_in(id)]
        mirroring.mirror_claims(self.conn, writer.store, kept)
        return {"conversations": len(conversations), "claims": len(removed)}
