"""Makes the ledger follow the vault, whatever git or a sync tool has done to it."""

import logging
from collections import defaultdict
from collections.abc import Collection

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.knowledge import claims, curation
from wikiwright.ledger.mirror import following, mirroring
from wikiwright.ledger.queue import edits as queue
from wikiwright.ledger.queue.notices import post_notice
from wikiwright.reading.forget_list import wipe_deleted_text
from wikiwright.vault.curate import joining
from wikiwright.vault.curate.forgetting import Target, forget
from wikiwright.vault.errors import BrokenPageError, RefusedError, VaultBusyError
from wikiwright.vault.git.history import stores_between
from wikiwright.vault.git.unjoined_merges import unjoined_merges
from wikiwright.vault.record.forgotten import (
    FORGETTING,
    Forgotten,
    conversation_hash,
    name_hash,
    proper_hash,
)
from wikiwright.vault.record.paths import CLAIMS_FOLDER, SHEETS_FOLDER
from wikiwright.vault.writer import Outcome, Writer
from wikiwright.workers.committer.curation import Curator, ForgetConversation, ForgetThing

logger = logging.getLogger(__name__)

_ROWS_AT_A_TIME = 1000


class Follower:
    def __init__(self, writer: Writer, conn: Connection) -> None:
        self.writer, self.conn = writer, conn
        self._mirrored: str | None = None

    def note(self, outcome: Outcome) -> None:
        """Tells the ledger what git now holds, in one transaction."""
        head = self.writer.head
        assert head
        if head == self._mirrored and not outcome.landed and not outcome.refused:
            return
        with self.conn.transaction():
            sheets = self.writer.store.sheets
            mirroring.mirror_sheets(self.conn, [sheets[e] for e in outcome.changed if e in sheets])
            mirroring.mirror_claims(self.conn, self.writer.store, outcome.claims)
            mirroring.drop_sheets(self.conn, outcome.changed.keys() - sheets.keys())
            queue.mark_landed(self.conn, outcome.landed, outcome.creators)
            queue.mark_refused(self.conn, outcome.refused)
            mirroring.set_mirrored_commit(self.conn, head)
        self._mirrored = head

    def catch_up(self) -> None:
        """Covers commits that the ledger has not heard of: after a crash, or the owner's own."""
        writer, conn, repository = self.writer, self.conn, self.writer.repository
        writer.recover()
        self._mirrored = since = mirroring.mirrored_commit(conn)
        if since == repository.head():
            # Unless that upgrades the vault, with a commit of its own.
            writer.catch_up()
            if since == writer.head:
                return
        is_ahead = since is not None and repository.contains(since)
        has_merges = self._join_merges(since if is_ahead else None)
        is_back = False
        with conn.transaction():
            known = following.forgotten_hashes(conn)
            if since and is_ahead:
                known -= self._follow_commits(since)
            else:
                self.rebuild(trust_history=True)
            if since and (has_merges or not is_ahead or known != set(writer.decisions.forgotten)):
                is_back = self._forget_again(known)
        if is_back:
            wipe_deleted_text(writer.root, conn)

    def record_openings(self, conversations: Collection[str] | None) -> None:
        """Readers have no ledger, and must know what a mark on a branch's source page hides."""
        known = self.writer.decisions.openings
        found = curation.holders_of_openings(self.conn, conversations)
        openings = known | {id: sorted({*found[id], *known.get(id, ())}) for id in found}
        if openings != known:
            with self.writer.changing() as change:
                change.decide(openings=dict(sorted(openings.items())))
                self.note(self.writer.commit(change, "Record branches", is_patch=True))

    def check_records(self) -> None:
        """An older copy of the files may have been put back, with git's history left as it was."""
        if self.writer.repository.has_uncommitted(CLAIMS_FOLDER, SHEETS_FOLDER):
            self.writer.reread()
            with self.conn.transaction():
                self.rebuild()
                is_back = self._forget_again(following.forgotten_hashes(self.conn))
            if is_back:
                wipe_deleted_text(self.writer.root, self.conn)

    def rebuild(self, trust_history: bool = False) -> None:
        """Makes the ledger agree with the whole vault, and queues what the vault has lost.

        With `trust_history`, a claim that landed in it and is gone was taken out by the owner.
        """
        writer, conn = self.writer, self.conn
        sheets, recorded = list(writer.store.sheets.values()), list(writer.store.claims)
        assert writer.head
        with conn.transaction():
            mirroring.mirror_decisions(conn, writer.decisions)
            mirroring.clear_other_pages(conn, writer.index.cards)
            for start in range(0, len(sheets), _ROWS_AT_A_TIME):
                mirroring.mirror_sheets(conn, sheets[start : start + _ROWS_AT_A_TIME])
            for start in range(0, len(recorded), _ROWS_AT_A_TIME):
                mirroring.mirror_claims(
                    conn, writer.store, recorded[start : start + _ROWS_AT_A_TIME]
                )
            lost = following.lost_claims(conn, recorded)
            following.requeue_edits(
                conn, writer.landed_since(None)[0], () if trust_history else lost
            )
            for edit in following.edits_to_restore(conn, lost):
                queue.add_edit(conn, edit, None, None)
            if count := len(lost) - len(following.lost_claims(conn, recorded)):
                self._say(
                    "history",
                    "The vault went back in its history, as after a reset or a restored copy, and "
                    f"lacked {count:,} of its facts. They are written again. To take a fact out, "
                    "delete its sentence, or use `git revert` or `wikiwright forget`.",
                )
            mirroring.set_mirrored_commit(conn, writer.head)
        self._mirrored = writer.head

    def _join_merges(self, since: str | None) -> bool:
        writer = self.writer
        merges = unjoined_merges(writer.repository, since)
        joining.put_back_our_side(writer.root, merges)
        writer.catch_up()
        if merges:
            try:
                with writer.changing() as change:
                    joining.join(change, merges)
                    writer.commit(change, "Join the articles that both sides of a merge changed")
            except (BrokenPageError, RefusedError) as error:
                raise VaultBusyError(
                    f"The merge can't be joined, because of a page on one side: {error}. Undo it "
                    "with `git reset --hard ORIG_HEAD`, mend that page, and merge again."
                ) from None
        return bool(merges)

    def _follow_commits(self, since: str) -> set[str]:
        """Returns the hashes that the owner has taken off the forget list."""
        writer, conn = self.writer, self.conn
        old, new = stores_between(writer.root, since)
        landed, creators = writer.landed_since(since)
        recalled = {*old.decisions.forgotten} - {*writer.decisions.forgotten}
        following.drop_forgotten(conn, recalled)
        mirroring.mirror_decisions(conn, writer.decisions)
        mirroring.clear_other_pages(conn, writer.index.cards)
        # A revert may have given claims another subject, or taken them out.
        moved = (id for sheet in new.sheets.values() for id in sheet.view.laid.placed)
        ids = {*new.claims, *moved} & writer.store.claims.keys()
        changed = dict.fromkeys(new.sheets.keys() & writer.store.sheets.keys())
        self.note(Outcome(changed, ids, landed=list(landed), creators=list(creators)))
        claims.drop_claims(conn, old.claims.keys() - writer.store.claims.keys())
        return recalled

    def _forget_again(self, known: set[str]) -> bool:
        """What either side has forgotten goes from both. Says whether there was any.

        `known` is the ledger's list till now.
        """
        writer, conn = self.writer, self.conn
        listed = set(writer.decisions.forgotten)
        if not (hashes := known | listed):
            return False
        things: dict[str, list[str]] = defaultdict(list)
        for entity, name in following.entity_names(conn):
            if name_hash(name) in hashes - known:
                things[entity].append(name)
        for sheet in writer.store.sheets.values():
            if name_hash(sheet.title) in hashes and not sheet.owner.made_page:
                things[sheet.entity] += sheet.names
        requests: list[ForgetConversation | ForgetThing] = [
            ForgetConversation(conversation=id)
            for id in following.conversation_ids(conn)
            if conversation_hash(id) in hashes
        ]
        for entity, names in things.items():
            proper = tuple(name for name in names if proper_hash(name) in hashes)
            requests.append(ForgetThing(entity=entity, names=tuple(names), proper=proper))
        try:
            for request in requests:
                Curator(writer, conn, self.note).carry_out(request)
            is_swept = self._sweep(hashes)
        except VaultBusyError:
            raise
        except WikiwrightError as error:
            raise VaultBusyError(f"Something that you had forgotten is back. {error}") from None
        if requests or is_swept:
            self._say(
                "forgotten",
                "Git brought back, or brought word of, something that you had forgotten. It has "
                "been removed here too. `wikiwright forget --purge-history` takes it out of this "
                "clone's history.",
            )
        return bool(requests or is_swept)

    def _sweep(self, hashes: set[str]) -> bool:
        """Takes out what names a forgotten thing on other pages."""
        writer = self.writer
        forgotten = Forgotten(hashes, writer.index)
        filed = writer.store.claims.values()
        statements = {each.claim.statement for each in filed if forgotten.covers(each.claim)}
        if not statements and hashes <= set(writer.decisions.forgotten):
            return False
        with writer.changing() as change:
            removed = forget(change, Target(Forgotten(set(), writer.index), statements=statements))
            change.decide(forgotten=sorted(hashes))
            self.note(writer.commit(change, FORGETTING))
        claims.drop_claims(self.conn, [claim.id for claim in removed.claims])
        return bool(statements)

    def _say(self, subject: str, text: str) -> None:
        logger.warning("%s", text)
        post_notice(self.conn, subject, text)
