"""Which job goes to which worker. No input or output."""

from collections import deque
from collections.abc import Sequence

from wikiwright.ledger.dispatch import Candidate, Taker


def room(taker: Taker) -> int:
    """A worker holds a second round of jobs, so that it never waits for the dispatcher."""
    return 0 if taker.has_suspect else max(0, 2 * taker.slots - taker.load)


class Scheduler:
    """Keeps each worker on one stage while it lasts, then moves it on to the next.

    Calls of one stage share a prompt prefix and batch well. Going round the stages in order
    moves a few conversations through the pipeline as a wave, and starves no stage.
    """

    def __init__(self, stages: Sequence[str], conversations_at_once: int) -> None:
        self._stages = list(stages)
        self._conversations_at_once = conversations_at_once
        self._stage_of: dict[str, int] = {}

    def plan(
        self, takers: Sequence[Taker], candidates: Sequence[Candidate]
    ) -> list[tuple[Candidate, str]]:
        """`takers` are interchangeable, and `candidates` come most urgent first."""
        plan: list[tuple[Candidate, str]] = []
        admitted = self._admit(takers, candidates)
        free = [taker for taker in takers if not taker.has_suspect]
        for suspect in [job for job in admitted if job.suspect][: len(free)]:
            # It must run alone: hold back the emptiest worker until that one has drained.
            emptiest = min(free, key=lambda taker: (taker.load, taker.name))
            free.remove(emptiest)
            if emptiest.load == 0:
                plan.append((suspect, emptiest.name))

        queues: dict[str, deque[Candidate]] = {}
        for job in admitted:
            if not job.suspect:
                queues.setdefault(job.stage, deque()).append(job)
        places = [
            ((taker.load + place) / taker.slots, taker.name)
            for taker in free
            for place in range(room(taker))
        ]
        for _, worker in sorted(places):
            if not any(queues.values()):
                break
            stage = self._stage_of.get(worker, 0)
            while not queues.get(self._stages[stage]):
                stage = (stage + 1) % len(self._stages)
            self._stage_of[worker] = stage
            plan.append((queues[self._stages[stage]].popleft(), worker))
        return plan

    def _admit(self, takers: Sequence[Taker], candidates: Sequence[Candidate]) -> list[Candidate]:
        """The jobs of a few conversations: enough to keep every slot busy."""
        width = max(self._conversations_at_once, sum(taker.slots + 1 for taker in takers))
        window = {conversation for taker in takers for conversation in taker.conversations}
        for job in candidates:
            if len(window) >= width:
                break
            window.add(job.conversation_id)
        return [
            job for job in candidates if job.conversation_id in window or not job.conversation_id
        ]
