"""A wikify pass, run now, at the end of a run, or by the hub.

A pass is made of rounds: the committer plans jobs, workers answer them, and the committer lands
what they proposed. What a round changes is looked at again, so that a second pass finds nothing.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.mirror.mirroring import mirrored_commit
from wikiwright.ledger.queue import requests, upkeep
from wikiwright.ledger.reports import progress
from wikiwright.settings import Settings
from wikiwright.workers.committer.upkeep import FinishRound, PlanRound

# No round undoes another's work, so this is only a guard.
_MOST_ROUNDS = 10
_REST_SECONDS = 30

Ask = Callable[[PlanRound | FinishRound], dict[str, Any]]


@dataclass
class Report:
    examined: int = 0
    changed: set[str] = field(default_factory=set)
    done: Counter[str] = field(default_factory=Counter)
    refused: int = 0
    orphans: list[str] = field(default_factory=list)
    dead_links: list[list[str]] = field(default_factory=list)
    diff: str | None = None


def plan_for(settings: Settings, since: datetime, **choices: Any) -> PlanRound:
    cooldown = settings.type_cooldown_days
    return PlanRound(
        since=since, confidence=settings.type_confidence, cooldown_days=cooldown, **choices
    )


def is_answered(conn: Connection) -> bool:
    return not upkeep.has_open_jobs(conn)


def run_pass(
    conn: Connection, ask: Ask, work: Callable[[], None], plan: PlanRound, *, dry_run: bool = False
) -> Report:
    """`ask` hands a request to the committer, and `work` returns once the jobs are answered."""
    report = Report()
    for _ in range(_MOST_ROUNDS):
        report.examined = max(report.examined, ask(plan)["articles"])
        if not is_answered(conn):
            upkeep.hurry(conn)
            work()
        outcome = ask(FinishRound(entities=plan.entities, dry_run=dry_run))
        report.changed.update(outcome["changed"])
        report.done.update(outcome["done"])
        report.refused += outcome["refused"]
        report.orphans, report.dead_links = outcome["orphans"], outcome["dead_links"]
        report.diff = outcome.get("diff")
        scope = plan.entities and [*plan.entities, *outcome["children"]]
        plan = plan.model_copy(update={"entities": scope, "is_under_way": True})
        if dry_run or not upkeep.untidy(conn, plan.entities):
            break
    return report


class Pass:
    """A pass over all that has changed. `tick` never waits, as its caller has children to tend."""

    def __init__(self, settings: Settings, behind_imports: bool = False) -> None:
        self.is_over = False
        self._settings = settings
        self._behind_imports = behind_imports
        self._plan: PlanRound | None = None
        self._request: int | None = None
        self._is_planned = False
        self._rounds = 0

    def tick(self, conn: Connection) -> bool:
        """Says whether the pass is over."""
        if self._request is not None:
            if (outcome := requests.collect_outcome(conn, self._request)) is None:
                return False
            self._request, (is_done, summary) = None, outcome
            if not is_done:
                self.is_over = True
                raise WikiwrightError(f"Wikify stopped: {summary['reason']}")
        left = progress.read_outstanding(conn)
        if left.jobs or left.commits or self.is_over:
            return self.is_over
        if self._is_planned:
            self._send(conn, FinishRound())
        elif self._plan is None and not left.paused:
            since = progress.ledger_time(conn)
            self._plan = plan_for(self._settings, since, behind_imports=self._behind_imports)
            self._send(conn, self._plan)
        elif self._plan and self._rounds < _MOST_ROUNDS and upkeep.has_untidy(conn):
            self._send(conn, self._plan.model_copy(update={"is_under_way": True}))
        else:
            self.is_over = True
        return self.is_over

    def _send(self, conn: Connection, request: PlanRound | FinishRound) -> None:
        self._request = requests.add_request(conn, request.model_dump(mode="json"))
        self._is_planned = isinstance(request, PlanRound)
        self._rounds += self._is_planned


class Schedule:
    """The hub's passes: once changes have come to rest, and every so often in any case."""

    def __init__(self, settings: Settings, rest_seconds: float = _REST_SECONDS) -> None:
        self._settings = settings
        self._rest_seconds = rest_seconds
        self._last_pass = self._looked_at = time.time()
        self._commit: str | None = None
        self._pass: Pass | None = None

    @property
    def is_due(self) -> bool:
        is_time = self._is_overdue or abs(time.time() - self._looked_at) >= self._rest_seconds
        return self._settings.wikify_minutes > 0 and (is_time or self._pass is not None)

    def tick(self, conn: Connection) -> None:
        if self._pass is None:
            # An owner who is editing makes a commit at each pause, and so puts the pass off.
            before, self._commit, self._looked_at = self._commit, mirrored_commit(conn), time.time()
            if not (self._is_overdue or (before == self._commit and upkeep.has_untidy(conn))):
                return
            self._pass = Pass(self._settings, behind_imports=True)
        try:
            self._pass.tick(conn)
        finally:
            if self._pass.is_over:
                self._pass, self._last_pass = None, time.time()

    @property
    def _is_overdue(self) -> bool:
        return abs(time.time() - self._last_pass) >= 60 * self._settings.wikify_minutes
