"""What `status` says while the real steps run on a stand-in model. Time passes by backdating."""

import re
import threading
from itertools import count

import pytest
from click.testing import CliRunner

from tests.desk import open_desk
from tests.tasks.chats import chat
from tests.vault.builders import column, page_for_everything
from tests.workers.rig import made_up_name
from tests.workers.sending import raising, send_all
from wikiwright.cli.app import main
from wikiwright.errors import (
    BadAnswerError,
    EngineUnavailableError,
    ModelLoadError,
    WikiwrightError,
)
from wikiwright.ledger.queue import dispatch, fleet
from wikiwright.ledger.queue.edits import mark_refused
from wikiwright.ledger.queue.failures import list_failures, read_attempts
from wikiwright.ledger.reports.status import read_status
from wikiwright.settings import Settings
from wikiwright.tasks import runner, work
from wikiwright.tasks.pipeline import PIPELINE, STEPS
from wikiwright.workers.hub import draining
from wikiwright.workers.hub.scheduling import Scheduler
from wikiwright.workers.model import preparing
from wikiwright.workers.model.model_worker import run_model_worker
from wikiwright.workers.processes.compatibility import prompts_hash
from wikiwright.workers.stage_words import STAGE_WORDS
from wikiwright.workers.standing import standing_of

LAMPS = [chat(f"Chat {n}", n, f"I own a Lamp {n}.", "Good.") for n in (1, 2, 3)]


@pytest.fixture
def desk(tmp_path, database_url, pool, monkeypatch):
    monkeypatch.setattr(runner, "_LONGEST_REST_SECONDS", 0)
    page_for_everything(tmp_path / "wiki")
    with open_desk(tmp_path / "wiki", database_url, pool) as desk, pool.connection() as hub:
        dispatch.become_dispatcher(hub)
        fleet.set_terms(desk.conn, prompts_hash(), 600)
        fleet.report_alive(desk.conn, fleet.Member("desk", "here", 1, "scripted", 2, (), ""), True)
        desk.conn.execute("UPDATE workers SET joined_at = now() - interval '1 day'")
        yield desk


def standing(desk):
    return standing_of(read_status(desk.conn))


def pass_time(desk, seconds):
    desk.conn.execute(
        "UPDATE jobs SET sent_at = sent_at - %(s)s * interval '1 s',"
        " finished_at = finished_at - %(s)s * interval '1 s' WHERE sent_at IS NOT NULL",
        {"s": seconds},
    )


def talk(title, month, exchanges, names):
    turns = []
    for number in range(exchanges):
        name = made_up_name(next(names))
        turns += [
            (f"I own a {name} Lamp. It is green.", "Good."),
            (f"How do I clean the {name} Stove?", "Let it cool.\n\nThen wipe it with vinegar."),
            (f"ok, and then some more thoughts on {name.lower()}, at no great length", "Fine."),
        ][(number + month) % 3]
    return chat(title, month, *turns)


@pytest.mark.slow
@pytest.mark.parametrize("long_months", [(1, 2), (4, 9)], ids=["long ones last", "among the rest"])
def test_time_left_is_within_a_factor_of_two_of_the_true_finish(desk, long_months, monkeypatch):
    # As the default model's are. Calibrating would be a third of so small a run.
    monkeypatch.setattr(work, "shipped_threshold", lambda *_: 0.0)
    names = count()
    desk.enqueue(
        *(talk(f"Chat {m}", m, 16 if m in long_months else 2, names) for m in range(1, 11))
    )
    scheduler, clock, promises = Scheduler(list(STEPS), 8), 0.0, []
    taker = dispatch.Taker("desk", "scripted", 2, [], 0, [], False)
    while ready := dispatch.read_candidates(desk.conn, list(STEPS), "scripted", 1000):
        ids = [job.id for job, _ in scheduler.plan([taker], ready)]
        dispatch.mark_sent(desk.conn, dict.fromkeys(ids, "desk"))
        for id in ids:
            desk.runner.run(id)
        # A written answer takes a few times as long as a choice.
        cost = "SELECT sum(0.02 + calls + output_tokens * 0.4)::float FROM jobs WHERE id = ANY(%s)"
        [seconds] = column(desk.conn, cost, ids)
        pass_time(desk, seconds)
        desk.conn.execute(
            "UPDATE jobs SET sent_at = now() - %s * interval '1 s', finished_at = now()"
            " WHERE id = ANY(%s)",
            [seconds, ids],
        )
        clock += seconds
        if seconds > 1:
            promises.append((clock, read_status(desk.conn).seconds_left))

    # In the last tenth, the handful of calls that are left can't be foreseen.
    judged = [(at, left) for at, left in promises if left is not None and at < 0.9 * clock]
    ratios = [left / (clock - at) for at, left in judged]
    assert judged[0][0] < clock / 2 and len(judged) > 20
    assert min(ratios) > 0.5 and max(ratios) < 2, ratios


def test_calibrating_on_the_first_chat_is_not_expected_of_every_other(desk):
    desk.enqueue(LAMPS[0])
    while send_all(desk):
        pass
    desk.conn.execute("UPDATE jobs SET sent_at = now() - interval '100 s'")
    desk.enqueue(LAMPS[1])
    [calls] = column(desk.conn, "SELECT sum(calls) FROM jobs")

    assert calls > 4 * len(desk.model.asked)
    assert 0 < read_status(desk.conn).seconds_left < 30


@pytest.mark.parametrize("error", [ValueError("odd"), EngineUnavailableError("HTTP 500.")])
def test_one_passage_that_fails_is_one_retry_and_in_the_end_one_failure(desk, error):
    usual = desk.model.rules["triage"]
    desk.model.rules["triage"] = lambda q: (raising(error) if "Lamp 2" in q else usual)(q)
    desk.enqueue(*LAMPS[:2])
    desk.runner = runner.Runner(desk.pool, desk.model, STEPS, "desk", Settings(max_attempts=20))
    seen = []
    while send_all(desk):
        seen.append(standing(desk))

    assert "Every call fails" not in {each.heading for each in seen}
    assert any(s.heading == "Working" and "1 job will be tried again" in s.words for s in seen)
    assert [failure.stage for failure in list_failures(desk.conn)] == ["triage"]


def test_several_jobs_that_fail_with_no_call_between_are_every_call(desk):
    desk.enqueue(*LAMPS)
    for prompt in desk.model.rules:
        desk.model.rules[prompt] = raising(ValueError("odd"))
    for _ in range(5):
        send_all(desk)

    assert standing(desk).heading == "Every call fails"


def test_jobs_outlast_a_model_server_that_is_down_and_go_on_by_themselves(desk):
    desk.enqueue(LAMPS[0])
    desk.model.is_down = True
    for _ in range(4 * Settings().max_attempts):
        send_all(desk)
    assert "every call fails: The server is down." in standing(desk).words

    desk.model.is_down = False
    send_all(desk)
    assert standing(desk).heading == "Working"
    desk.read()

    assert standing(desk).heading == "Up to date" and "Lamp_1" in desk.stems()


def test_a_run_stops_once_the_model_has_been_away_for_half_an_hour(desk, monkeypatch):
    desk.enqueue(LAMPS[0])
    fleet.report_outage(desk.conn, "desk", "The server is down.")
    lookout = draining._Lookout()
    monkeypatch.setattr(draining, "_SECONDS_BETWEEN_STATUSES", 0)
    assert lookout.status(desk.conn).failing == "The server is down."

    monkeypatch.setattr(draining, "_MODEL_OUTAGE_SECONDS", 0)
    with pytest.raises(WikiwrightError, match=r"The server is down\. Then run this again"):
        lookout.status(desk.conn)


def test_a_model_that_hangs_is_stalled_and_a_slow_one_is_not(desk):
    desk.enqueue(LAMPS[0])
    while send_all(desk):
        pass
    desk.enqueue(LAMPS[1])
    desk.conn.execute(
        "UPDATE jobs SET state = 'running', worker = 'desk', sent_at = now() WHERE worker IS NULL"
    )
    pass_time(desk, 60)
    assert standing(desk).heading == "Working"

    pass_time(desk, 120)
    status = read_status(desk.conn)
    assert standing(desk).heading == "Stalled"
    assert "no call has ended for 3 min" in standing(desk).words
    assert (status.seconds_left, status.workers[0].jobs_per_minute) == (None, 0)

    desk.conn.execute(
        "UPDATE jobs SET sent_at = finished_at - interval '90 s' WHERE state = 'done'"
    )
    assert standing(desk).heading == "Working"


@pytest.mark.parametrize("download", [None, "Downloading small: 1.0 of 3.4 GB"])
def test_a_worker_says_what_it_downloads_or_loads(desk, database_url, monkeypatch, download):
    monkeypatch.setattr(preparing, "download_under_way", lambda: download)
    fleet.leave(desk.conn, "desk")
    desk.enqueue(LAMPS[0])
    seen = []

    def load(settings):
        seen.append(standing(desk))
        raise ModelLoadError("No room.")

    settings = Settings(database_url=database_url, redis_url="unused", model="small")
    with pytest.raises(ModelLoadError):
        run_model_worker(settings, threading.Event(), load)

    assert seen[0].heading == "A worker is starting" and not seen[0].needs_the_owner
    assert (download or "Loading the model") in seen[0].words
    assert "no worker has joined" in standing(desk).words


def test_a_chat_whose_edits_are_refused_has_failures(desk):
    desk.read(LAMPS[0])
    desk.enqueue(LAMPS[1])
    desk.work()
    waiting = column(desk.conn, "SELECT id FROM edits WHERE state = 'pending'")
    mark_refused(desk.conn, dict.fromkeys(waiting, "it lost a citation"))

    chats = read_status(desk.conn).conversations
    assert (chats["finished"], chats["failed"]) == (1, 1)
    assert "1 conversation ended with failures." in standing(desk).words


def test_a_failed_comparison_shows_a_passage_of_the_chat_that_it_links_to(desk):
    desk.model.rules["reconcile"] = raising(BadAnswerError("Runaway."))
    said = {f"Chat {n}": f"I use the Copper Lamp on floor {n}." for n in range(1, 6)}
    for month, (title, words) in enumerate(said.items(), 1):
        desk.enqueue(chat(title, month, "Hello there", "Hello.", words, "Good."))
        while send_all(desk):
            desk.settle()

    failures = list_failures(desk.conn)
    attempts = read_attempts(desk.conn, [failure.id for failure in failures])
    assert len(failures) > 5 and {failure.stage for failure in failures} == {"reconcile"}
    for failure in failures:
        shown = attempts[failure.id]
        assert (shown.position, shown.passage) == (2, said[failure.conversation_title])


def test_stages_are_listed_in_plain_words_in_the_pipelines_order(desk, database_url):
    assert list(STAGE_WORDS) == list(PIPELINE)
    desk.read(talk("Chat", 3, 3, count()))

    environment = {"WIKIWRIGHT_DATABASE_URL": database_url, "COLUMNS": "80"}
    shown = CliRunner().invoke(main, ["status"], env=environment, catch_exceptions=False).output

    rows = re.findall(r"^([A-Z][a-z' ]+?)  +([a-z]+) +\d", shown, re.MULTILINE)
    ran = read_status(desk.conn).stages
    assert rows == [(words, stage) for stage, words in STAGE_WORDS.items() if stage in ran]
    assert len(rows) > 10
