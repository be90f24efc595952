"""The committer: carries edits from the ledger into the vault, and the vault's state back."""

import errno
import logging
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psycopg
from filelock import Timeout
from psycopg.conninfo import conninfo_to_dict
from pydantic import ValidationError

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection, LedgerUnreachableError, connect
from wikiwright.ledger.knowledge import entities
from wikiwright.ledger.mirror import mirroring
from wikiwright.ledger.queue import edits as queue
from wikiwright.ledger.queue import notices, requests
from wikiwright.reading.forget_list import honour_forget_list
from wikiwright.servers.places import LEDGER_NAME, ledger_named_in
from wikiwright.settings import Settings
from wikiwright.vault.errors import LEFT_ALONE, BrokenPageError, VaultBusyError, VaultMissingError
from wikiwright.vault.git.purging import is_purge_due
from wikiwright.vault.git.repository import prepare_vault, require_in_place, require_vault
from wikiwright.vault.policy.meta_pages import read_meta_pages
from wikiwright.vault.record.edits import AddClaim, Edit
from wikiwright.vault.record.stored import page_path
from wikiwright.vault.writer import Writer, writer_lock
from wikiwright.workers.committer.correcting import Correcting, Corrector
from wikiwright.workers.committer.curation import Command, Curator, Look, Reindex, parse_request
from wikiwright.workers.committer.deciding import Registrar
from wikiwright.workers.committer.entries import Clerk, Entering
from wikiwright.workers.committer.following import Follower
from wikiwright.workers.committer.hands import Summary
from wikiwright.workers.committer.purging import purge_if_due
from wikiwright.workers.committer.refiling import Refiler, Refiling
from wikiwright.workers.committer.reviewing import Reviewer, Reviewing
from wikiwright.workers.committer.upkeep import Upkeep, Wikifier

logger = logging.getLogger(__name__)

EDITS_PER_COMMIT = 1000
_REST_PER_SECOND_OF_WORK, _LONGEST_REST_SECONDS, _GLANCE_SECONDS = 20, 30, 0.1
# Looking at every file's time stamp is the one cost that grows with the vault.
_ARTICLES_LOOKED_AT_PER_SECOND = 2500
# An editor saves as its user types. Their page is left to them until they pause.
_QUIET_SECONDS = 3.0
_RETRY_SECONDS = 0.5
_LEFT_ALONE, _PAGES_NAMED = "left alone", 5
_COMMITS_BETWEEN_TIDYING = 100
PASSING_FAULTS = (OSError, VaultBusyError, LedgerUnreachableError, psycopg.OperationalError)


def run_committer(settings: Settings, stop: threading.Event) -> None:
    """Works until told to stop. A second committer waits here for the first to end."""
    assert settings.vault and settings.database_url
    vault, url, reported = settings.vault, settings.database_url, False
    while not stop.is_set():
        try:
            _require_same_vault(vault, url)
            reported = False
            with suppress(Timeout), writer_lock(vault).acquire(timeout=0):
                prepare_vault(vault)
                _serve(Writer(vault), url, stop)
                return
            # The committer that is at work may be another home's.
            with suppress(*PASSING_FAULTS), connect(url) as conn:
                honour_forget_list(vault, conn)
        except VaultMissingError as error:
            _say_blocked(url, str(error), is_new=not reported)
            reported = True
        stop.wait(_RETRY_SECONDS)


def _require_same_vault(vault: Path, database_url: str) -> None:
    """A new vault in its place would be filled with what the ledger holds."""
    require_in_place(vault)
    ledger = str(conninfo_to_dict(database_url).get("dbname"))
    if LEDGER_NAME.fullmatch(ledger) and ledger_named_in(vault) != ledger:
        raise VaultMissingError(vault)


def _serve(writer: Writer, database_url: str, stop: threading.Event) -> None:
    reported, may_be_posted = None, True
    while not stop.is_set():
        try:
            with connect(database_url) as conn:
                queue.listen_for_work(conn)
                committer = Committer(writer, conn)
                committer.start()
                while not stop.is_set():
                    _require_same_vault(writer.root, database_url)
                    began = time.process_time()
                    had_work = committer.step()
                    if may_be_posted:
                        notices.withdraw_notice(conn, notices.BLOCKED)
                    reported, may_be_posted = None, False
                    if not had_work:
                        queue.wait_for_work(conn, _RETRY_SECONDS)
                    else:
                        committer.rest(time.process_time() - began, stop)
        except PermissionError as error:
            raise WikiwrightError(
                f"Can't write {error.filename}: permission denied. Fix that, and run this again."
            ) from None
        except PASSING_FAULTS as error:
            _require_same_vault(writer.root, database_url)
            require_vault(writer.root)
            _say_blocked(database_url, fault := _cause(writer, error), is_new=fault != reported)
            reported, may_be_posted = fault, True
            stop.wait(_RETRY_SECONDS)


def _say_blocked(database_url: str, fault: str, is_new: bool) -> None:
    if is_new:
        logger.warning("The committer is waiting, and has lost nothing: %s", fault)
    with suppress(LedgerUnreachableError, psycopg.Error), connect(database_url) as conn:
        notices.post_notice(conn, notices.BLOCKED, fault)


def _cause(writer: Writer, error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    remedy = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Mend that"
    return f"Can't write in {writer.root}: {error.strerror}. {remedy}, and the work goes on."


class Committer:
    """One connection's worth of work. After any error, make another and `start` it."""

    def __init__(self, writer: Writer, conn: Connection) -> None:
        self.writer = writer
        self.conn = conn
        self._follower = Follower(writer, conn)
        self.note, self.catch_up = self._follower.note, self._follower.catch_up
        self._meta_pages: dict[str, str] | None = None
        self._left_alone: dict[str, str] | None = None
        self._looked_at = 0.0
        self._commits_since_tidying = 0

    def start(self) -> None:
        with self.writer.turn():
            self.catch_up()
            self._follower.check_records()
            self.look_around(quiet_seconds=0)
            self._follower.record_openings(None)
            self._purge()

    def step(self) -> bool:
        """Says whether there was work."""
        with self.writer.turn():
            return self._step()

    def _step(self) -> bool:
        interval = max(1, len(self.writer.index.cards) / _ARTICLES_LOOKED_AT_PER_SECOND)
        if time.monotonic() - self._looked_at > interval:
            self.catch_up()
            self.look_around(_QUIET_SECONDS)
        # Edits go first, so that a command sees everything that was queued before it.
        landed = self.land_pending()
        served = landed < EDITS_PER_COMMIT and self.serve_request()
        if served:
            self._purge()
        if landed or served:
            return True
        if self._commits_since_tidying >= _COMMITS_BETWEEN_TIDYING:
            self._commits_since_tidying = 0
            self.writer.repository.tidy()
        return False

    def rest(self, cost: float, stop: threading.Event) -> None:
        """A page costs as much to write for one sentence as for many, so let edits gather.

        A command ends the rest, and so does the end of the work.
        """
        until = time.monotonic() + min(_REST_PER_SECOND_OF_WORK * cost, _LONGEST_REST_SECONDS)
        while time.monotonic() < until and queue.may_wait(self.conn, EDITS_PER_COMMIT):
            if stop.wait(_GLANCE_SECONDS):
                return

    def _purge(self) -> None:
        if not is_purge_due(self.writer.repository):
            return
        try:
            purge_if_due(self.writer.repository, self.conn)
        except WikiwrightError as error:
            text = f"Git history still holds what you forgot. {error}"
            notices.post_notice(self.conn, notices.UNPURGED, text)
        else:
            self.catch_up()

    def land_pending(self, limit: int = EDITS_PER_COMMIT) -> int:
        if not queue.pending_edits(self.conn, 1):
            return 0
        # The owner may have moved the branch since the last look.
        self.catch_up()
        queued = queue.pending_edits(self.conn, limit)
        edits, malformed = [], {}
        for row in queued:
            try:
                edits.append(Edit.model_validate(row.body).model_copy(update={"id": row.id}))
            except ValidationError:
                malformed[row.id] = "the edit is malformed"
        added = (op for edit in edits for op in edit.operations if isinstance(op, AddClaim))
        self._follower.record_openings({op.claim.source.id for op in added})
        outcome = self.writer.land(edits)
        if held_up := [e for e in edits if outcome.refused.get(e.id, "").startswith(LEFT_ALONE)]:
            # The owner may just have renamed or deleted that page.
            for edit in held_up:
                del outcome.refused[edit.id]
            self.note(outcome)
            self.look_around(quiet_seconds=0)
            outcome = self.writer.land(held_up)
        outcome.refused |= malformed
        self.note(outcome)
        self._commits_since_tidying += 1
        return len(queued)

    def serve_request(self) -> bool:
        """A request can be carried out twice, so one that was interrupted simply runs again."""
        pending = requests.next_request(self.conn)
        if pending is None:
            return False
        id, body = pending
        self.catch_up()
        if isinstance(body, dict) and body.get("command") == "look":
            self._follower.check_records()
        # That costs a look at every file, so a wikify pass pays it once and not at each round.
        if not (isinstance(body, dict) and body.get("is_under_way")):
            self.look_around(quiet_seconds=0)
        try:
            registrar = Registrar(self.writer, self.conn, self._carry_out)
            with self.conn.transaction():
                summary = registrar.serve(id, parse_request(body))
                requests.finish_request(self.conn, id, "done", summary)
        except PASSING_FAULTS:
            raise
        except (WikiwrightError, psycopg.Error, ValueError, LookupError) as error:
            # Left pending, it would fail again at every start and hold up all other work.
            reason = str(error)
            if not isinstance(error, WikiwrightError):
                logger.exception("A command failed")
                reason = f"It failed with {type(error).__name__}, and may be done only in part."
            requests.finish_request(self.conn, id, "refused", {"reason": reason})
            self.catch_up()
        return True

    def _carry_out(self, request: Command) -> Summary:
        if isinstance(request, Reindex):
            self._follower.rebuild()
            return {
                "articles": len(self.writer.index.cards),
                "claims": len(self.writer.store.claims),
            }
        if isinstance(request, Look):
            return {}
        hands = self.writer, self.conn, self.note
        try:
            if isinstance(request, Upkeep):
                return Wikifier(*hands).carry_out(request)
            if isinstance(request, Entering):
                return Clerk(*hands).carry_out(request)
            if isinstance(request, Refiling):
                return Refiler(*hands).carry_out(request)
            if isinstance(request, Correcting):
                return Corrector(*hands).carry_out(request)
            if isinstance(request, Reviewing):
                return Reviewer(*hands).carry_out(request)
            return Curator(*hands).carry_out(request)
        except BrokenPageError as error:
            raise WikiwrightError(
                f"Nothing was changed, because of a page that this touches: {error}. "
                "`wikiwright check` names it. Mend it, and try again."
            ) from None

    def look_around(self, quiet_seconds: float) -> None:
        """Takes in what the owner has done to the articles and the policy pages."""
        named = partial(entities.entity_named, self.conn)
        self.note(outcome := self.writer.take_in_owners_edits(named, quiet_seconds))
        # Any page may have held an edit up, since a claim's page need not be its subject's.
        is_new = self.writer.left_alone != self._left_alone
        if is_new or outcome.changed or not self.writer.left_alone:
            queue.requeue_refused(self.conn, LEFT_ALONE)
        if is_new:
            self._left_alone = self.writer.left_alone
            notices.withdraw_notice(self.conn, _LEFT_ALONE)
            if pages_left := [
                f"{page_path(p)} is left alone: {why}." for p, why in self._left_alone.items()
            ]:
                notices.post_notice(self.conn, _LEFT_ALONE, " ".join(pages_left[:_PAGES_NAMED]))
        pages = read_meta_pages(self.writer.root)
        if pages != self._meta_pages:
            mirroring.mirror_meta_pages(self.conn, pages)
            self._meta_pages = pages
        self._looked_at = time.monotonic()
