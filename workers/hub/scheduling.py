"""Which job goes to which worker. No input or output."""

from collections import OrderedDict
from collections.abc import Sequence

from wikiwright.ledger.queue.dispatch import Candidate, Taker

_SUBJECTS_REMEMBERED = 10_000
_MOST_WAITING = 48

_Plan = list[tuple[Candidate, str]]


def room(taker: Taker) -> int:
    """A worker holds a second round of jobs, so that it never waits for the dispatcher."""
    return 0 if taker.has_suspect else max(0, 2 * taker.slots - taker.load)


class Scheduler:
    """Keeps each worker on one stage while it lasts, then moves it on to the next.

    Calls of one stage share a prompt prefix and batch well. Going round the stages in order
    moves a few conversations through the pipeline as a wave, and starves no stage.
    The urgent stage goes first, since other conversations wait for it.
    Questions about one chunk share text, so they go to the worker that last had that chunk,
    unless another would be left with nothing to do.
    """

    def __init__(self, stages: Sequence[str], conversations_at_once: int, urgent: str = "") -> None:
        self._urgent = [number for number, stage in enumerate(stages) if stage == urgent]
        self._stages = list(stages)
        self._conversations_at_once = conversations_at_once
        self._stage_of: dict[str, int] = {}
        self._holder_of: OrderedDict[str, str] = OrderedDict()
        self._window: set[str | None] = set()
        # Conversations finished since the fleet was last without any.
        self._finished = 0

    def plan(
        self, takers: Sequence[Taker], candidates: Sequence[Candidate], waiting: int = 0
    ) -> _Plan:
        """`takers` are interchangeable, and `candidates` come most urgent first.

        `waiting` conversations wait for their turn. Beyond so many, no new one is begun.
        """
        plan: _Plan = []
        begun = [job for job in candidates if job.stage != self._stages[0]]
        if waiting >= max(_MOST_WAITING, 2 * sum(taker.slots for taker in takers)) and (
            begun or any(taker.load for taker in takers)
        ):
            candidates = begun
        if imports := [job for job in candidates if not job.is_background]:
            candidates = imports
        else:
            takers = [taker for taker in takers if not any(taker.conversations)]
        admitted = self._admit(takers, candidates)
        free = [taker for taker in takers if not taker.has_suspect]
        for suspect in [job for job in admitted if job.suspect][: len(free)]:
            # It must run alone: hold back the emptiest worker until that one has drained.
            emptiest = min(free, key=lambda taker: (taker.load, taker.name))
            free.remove(emptiest)
            if emptiest.load == 0:
                plan.append((suspect, emptiest.name))

        queues: dict[str, list[Candidate]] = {}
        for job in admitted:
            if not job.suspect:
                queues.setdefault(job.stage, []).append(job)
        present = {taker.name for taker in free}
        for places in _places_by_need(free):
            unfilled = self._fill(places, queues, plan, respect=present)
            self._fill(unfilled, queues, plan, respect=set())
        return plan

    def _fill(
        self, places: list[str], queues: dict[str, list[Candidate]], plan: _Plan, respect: set[str]
    ) -> list[str]:
        """Takes no chunk away from a worker in `respect`. Returns the places left empty."""
        unfilled: list[str] = []
        for worker in places:
            if queues and worker not in unfilled and (job := self._take(worker, queues, respect)):
                plan.append((job, worker))
                self._remember(job, worker)
            elif queues:
                unfilled.append(worker)
        return unfilled

    def _take(
        self, worker: str, queues: dict[str, list[Candidate]], respect: set[str]
    ) -> Candidate | None:
        current = self._stage_of.get(worker, 0)
        for number in (*self._urgent, *range(current, len(self._stages)), *range(current)):
            queue = queues.get(self._stages[number], [])
            for index, job in enumerate(queue):
                holder = self._holder_of.get(job.subject or "")
                if holder == worker or holder not in respect:
                    self._stage_of[worker] = current if number in self._urgent else number
                    del queue[index]
                    if not queue:
                        del queues[job.stage]
                    return job
        return None

    def _remember(self, job: Candidate, worker: str) -> None:
        if job.subject:
            self._holder_of[job.subject] = worker
            self._holder_of.move_to_end(job.subject)
            if len(self._holder_of) > _SUBJECTS_REMEMBERED:
                self._holder_of.popitem(last=False)

    def _admit(self, takers: Sequence[Taker], candidates: Sequence[Candidate]) -> list[Candidate]:
        """The jobs of a few conversations: one for each worker at first, so that articles come
        early, and more as those finish, until they keep every slot busy."""
        window = {conversation for taker in takers for conversation in taker.conversations}
        present = window | {job.conversation_id for job in candidates}
        self._finished = self._finished + len(self._window - present) if any(present) else 0
        widest = max(self._conversations_at_once, sum(taker.slots + 1 for taker in takers))
        width = min(widest, len(takers) + self._finished)
        for job in candidates:
            if len(window) >= width:
                break
            window.add(job.conversation_id)
        self._window = window
        return [
            job for job in candidates if job.conversation_id in window or not job.conversation_id
        ]


def _places_by_need(takers: Sequence[Taker]) -> list[list[str]]:
    """A worker's name for each of its free places: idle models, free threads, second rounds."""
    places = sorted(
        ((taker.load + place) / taker.slots, taker.name)
        for taker in takers
        for place in range(room(taker))
    )
    return [
        [worker for fullness, worker in places if fullness == 0],
        [worker for fullness, worker in places if 0 < fullness < 1],
        [worker for fullness, worker in places if fullness >= 1],
    ]
