from collections import Counter

from wikiwright.ledger.queue.dispatch import Candidate, Taker
from wikiwright.workers.hub.scheduling import Scheduler

STAGES = ["early", "middle", "late"]


def taker(name="mac", slots=1, holding=(), has_suspect=False):
    return Taker(name, "model", slots, [], len(holding), list(holding), has_suspect)


def candidates(*stages):
    return [Candidate(number, stage, "chat", False) for number, stage in enumerate(stages)]


def stages_of(plan):
    return [job.stage for job, _ in plan]


def test_a_worker_stays_on_a_stage_and_then_goes_round():
    scheduler = Scheduler(STAGES, 8)
    assert stages_of(scheduler.plan([taker()], candidates("middle"))) == ["middle"]

    plan = scheduler.plan(
        [taker(slots=2)], candidates("early", "middle", "late", "middle", "early")
    )

    assert stages_of(plan) == ["middle", "middle", "late", "early"]


def test_every_slot_is_filled_before_any_worker_gets_a_second_round():
    takers = [taker("small"), taker("large", slots=3), taker("busy", holding=["chat"])]
    plan = Scheduler(STAGES, 8).plan(takers, candidates(*["early"] * 4))
    assert Counter(worker for _, worker in plan) == {"small": 1, "large": 3}


def test_a_new_conversation_waits_until_one_of_the_few_under_way_has_finished():
    backlog = [Candidate(number, "early", f"chat {number}", False) for number in range(9)]
    under_way = Candidate(99, "late", "first", False)

    plan = Scheduler(STAGES, 3).plan([taker(slots=2, holding=["first"])], [under_way, *backlog])

    assert {job.conversation_id for job, _ in plan} == {"first"}


def test_it_starts_with_one_conversation_and_widens_as_they_finish():
    backlog = [Candidate(number, "early", f"chat {number}", False) for number in range(40)]
    scheduler, widths = Scheduler(STAGES, 3), []

    while backlog:
        widths.append(len(scheduler.plan([taker(slots=8)], backlog)))
        backlog = backlog[widths[-1] :]
    scheduler.plan([taker(slots=8)], [])

    assert widths == [1, 2, 4, 8, 9, 9, 7]
    assert (
        len(
            scheduler.plan(
                [taker(slots=8)], [Candidate(n, "early", str(n), False) for n in range(9)]
            )
        )
        == 1
    )


def test_a_suspect_runs_alone_while_other_workers_go_on():
    suspect = Candidate(99, "early", "chat", True)
    jobs = [suspect, *candidates("early", "early")]
    other = taker("other", slots=2, holding=["chat", "chat"])
    scheduler = Scheduler(STAGES, 8)

    draining = scheduler.plan([taker(slots=2, holding=["chat"]), other], jobs)
    drained = scheduler.plan([taker(slots=2), other], jobs)
    running = scheduler.plan([taker(slots=2, holding=["chat"], has_suspect=True)], jobs[1:])

    assert [worker for _, worker in draining] == ["other", "other"]
    assert [job for job, worker in drained if worker == "mac"] == [suspect]
    assert running == []


def about(chunk, count=1, stage="early"):
    return [Candidate(number, stage, "chat", False, chunk) for number in range(count)]


def homes(plan):
    return sorted((job.subject, worker) for job, worker in plan)


def scheduler_with_holders(**chunk_of):
    scheduler = Scheduler(STAGES, 8)
    for worker, chunk in chunk_of.items():
        scheduler.plan([taker(worker)], about(chunk))
    return scheduler


def test_a_chunks_questions_return_to_the_worker_that_had_it():
    scheduler = scheduler_with_holders(a="one", b="two")
    idle = [taker("a", slots=4), taker("b", slots=4)]

    alone = scheduler.plan(idle, about("two", stage="middle"))
    both = scheduler.plan(idle, [*about("two", 3), *about("one", 2, "late")])

    assert homes(alone) == [("two", "b")]
    assert homes(both) == [("one", "a")] * 2 + [("two", "b")] * 3


def test_no_worker_idles_for_the_sake_of_a_chunk():
    scheduler = scheduler_with_holders(a="one")
    busy = taker("a", slots=4, holding=["chat"])
    assert homes(scheduler.plan([busy, taker("b")], about("one"))) == [("one", "b")]


def test_a_chunk_moves_when_its_worker_is_full_or_gone():
    other = taker("b", slots=4, holding=["chat"])
    for takers in ([taker("a", holding=["chat"]), other], [other]):
        plan = scheduler_with_holders(a="one").plan(takers, about("one"))
        assert homes(plan) == [("one", "b")]


def test_upkeep_waits_for_imports_that_are_queued_or_running():
    upkeep = Candidate(99, "early", None, False, is_background=True)
    importing = taker("importing", slots=4, holding=["chat"])
    scheduler = Scheduler(STAGES, 8)

    assert stages_of(scheduler.plan([taker(slots=4)], [*candidates("late"), upkeep])) == ["late"]
    assert scheduler.plan([importing], [upkeep]) == []
    assert scheduler.plan([importing, taker(holding=[None])], [upkeep]) == [(upkeep, "mac")]
