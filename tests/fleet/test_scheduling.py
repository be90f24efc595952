from collections import Counter

from wikiwright.ledger.dispatch import Candidate, Taker
from wikiwright.workers.scheduling import Scheduler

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

    plan = Scheduler(STAGES, 3).plan([taker(slots=2, holding=["other"])], [under_way, *backlog])

    assert {job.conversation_id for job, _ in plan} == {"first", "chat 0"}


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
