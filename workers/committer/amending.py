"""Makes the vault follow what an import found: messages that are gone, and new titles."""

from collections.abc import Callable
from typing import Literal

from wikiwright.domain.claims import Frozen
from wikiwright.ledger.knowledge import amendments
from wikiwright.ledger.knowledge.secrets import found_secrets
from wikiwright.ledger.mirror import mirroring
from wikiwright.ledger.queue import notices
from wikiwright.reading.index.database import drop_index
from wikiwright.transcripts.secrets import masked
from wikiwright.vault.curate.amending import Amended, amend
from wikiwright.vault.errors import BrokenPageError, RefusedError
from wikiwright.workers.committer.hands import Hands, Summary


class Amend(Frozen):
    command: Literal["amend"] = "amend"


class Amender(Hands):
    def carry_out(self, forget: Callable[[str], object]) -> Summary:
        due = amendments.take_amendments(self.conn)
        try:
            for each in due:
                if each.is_forgotten:
                    forget(each.conversation)
            self._amend([each for each in due if not each.is_forgotten])
        except (BrokenPageError, RefusedError) as error:
            amendments.add_amendments(self.conn, due)
            notices.post_notice(
                self.conn,
                amendments.COMMAND,
                "What an import withdrew or renamed is still in the wiki, because of a page: "
                f"{error}. `wikiwright check` names it. Mend it, and import again.",
            )
            return {"amended": 0}
        if any(each.is_rewritten for each in due):
            drop_index(self.writer.root)
        notices.withdraw_notice(self.conn, amendments.COMMAND)
        return {"amended": len(due)}

    def _amend(self, due: list[amendments.Amendment]) -> None:
        conn, ids = self.conn, {each.conversation for each in due}
        titles = {
            id: masked(title, found_secrets(conn, id))
            for id, title in amendments.read_titles(conn, ids).items()
        }
        gone = {message for each in due for message in each.messages}
        with self.writer.changing() as change:
            amend(change, Amended(gone, titles, amendments.read_positions(conn, ids)))
            self.land(change, "Follow a newer import")
        # A conversation that is read again has lost its claims in the ledger, but not here.
        store = self.writer.store
        mirroring.mirror_claims(conn, store, [claim for id in ids for claim in store.said_in(id)])
        amendments.retitle_claims(conn, titles)
