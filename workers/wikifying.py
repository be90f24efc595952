"""A wikify pass, run now or on the hub's schedule.

A pass is made of rounds: the committer plans jobs, workers answer them, and the committer lands
what they proposed. What a round changes is looked at again, so that a second pass finds nothing.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wikiwright.errors import WikiwrightError
from wikiwright.ledger import progress, requests, upkeep
from wikiwright.ledger.database import Connection
from wikiwright.settings import Settings
from wikiwright.tasks.steps.wikifying import STEPS
from wikiwright.workers.committer_upkeep import FinishRound, PlanRound

log = logging.getLogger(__name__)

# No round undoes another's work, so this is only a guard.
_MOST_ROUNDS = 6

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
    return not upkeep.has_open_jobs(conn, STEPS)


def run_pass(
    conn: Connection, ask: Ask, work: Callable[[], None], plan: PlanRound, *, dry_run: bool = False
) -> Report:
    """`ask` hands a request to the committer, and `work` returns once the jobs are answered."""
    report = Report()
    for _ in range(_MOST_ROUNDS):
        report.examined = max(report.examined, ask(plan)["articles"])
        if not is_answered(conn):
            upkeep.hurry(conn, STEPS)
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


class Schedule:
    """The hub's passes. `tick` never waits, as the hub has children to tend."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._last_pass = time.time()
        self._plan: PlanRound | None = None
        self._request: int | None = None
        self._is_planned = False
        self._rounds = 0

    @property
    def is_due(self) -> bool:
        minutes = self._settings.wikify_minutes
        return minutes > 0 and abs(time.time() - self._last_pass) >= 60 * minutes

    def tick(self, conn: Connection) -> None:
        if self._request is not None:
            if (outcome := requests.collect_outcome(conn, self._request)) is None:
                return
            self._request, (is_done, summary) = None, outcome
            if not is_done:
                self._end()
                raise WikiwrightError(f"Wikify stopped: {summary['reason']}")
        left = progress.read_outstanding(conn)
        if left.jobs or left.commits or left.paused:
            return
        if self._is_planned:
            self._send(conn, FinishRound())
        elif self._plan is None:
            since = progress.ledger_time(conn)
            self._plan = plan_for(self._settings, since, behind_imports=True)
            self._send(conn, self._plan)
        elif self._rounds < _MOST_ROUNDS and upkeep.untidy(conn, None):
            self._send(conn, self._plan)
        else:
            self._end()

    def _send(self, conn: Connection, request: PlanRound | FinishRound) -> None:
        self._request = requests.add_request(conn, request.model_dump(mode="json"))
        self._is_planned = isinstance(request, PlanRound)
        self._rounds += self._is_planned

    def _end(self) -> None:
        self._last_pass, self._plan, self._is_planned, self._rounds = time.time(), None, False, 0
