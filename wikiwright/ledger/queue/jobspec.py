"""A job, as the stages see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class NewJob:
    stage: str
    # Unique within the stage: adding a job that exists does nothing.
    key: str
    conversation_id: str | None
    # Ids and numbers, never transcript text.
    payload: Mapping[str, Any] = field(default_factory=dict)
    entity_id: str | None = None
    # Fan-in: a job waits until no job of the group it names is waiting, pending or running.
    group: str | None = None
    waits_for: str | None = None
    # The conversations of an import take turns at routing, newest first. A job may wait until all
    # those ahead of its own are through. They wait for no loose end.
    waits_for_turn: bool = False
    is_loose_end: bool = False
    # A job without a conversation goes ahead of every import, or with this behind them all.
    is_background: bool = False


@dataclass(frozen=True)
class Job:
    id: int
    stage: str
    key: str
    conversation_id: str | None
    payload: Mapping[str, Any]
    entity_id: str | None
    group: str | None
    # The owner asked for a retry, so stored answers must not be replayed.
    fresh: bool
