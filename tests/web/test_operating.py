"""Progress, Failed and Review in a real browser."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.tasks.chats import chat
from tests.vault.builders import add, column, edit, enqueue
from tests.workers.sending import raising, send_all
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.queue import control, fleet
from wikiwright.ledger.queue.dispatch import become_dispatcher
from wikiwright.ledger.queue.edits import mark_refused
from wikiwright.tasks.runner import JobFailedError
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.record.stored import read_decisions
from wikiwright.vault.why import find_record
from wikiwright.vault.writer import writer_lock

CHATS = [chat(f"Chat {n}", n, f"I own a Lamp {n}.", "Good.") for n in (1, 2, 3)]


def heading(owner, text):
    expect(owner.page.locator("h1")).to_have_text(text)


def join(desk, stages=()):
    """A hub and a worker, as the ledger knows them."""
    become_dispatcher(desk.conn)
    fleet.set_terms(desk.conn, "", 600)
    member = fleet.Member("desk", "here", 1, "scripted", 2, stages, "")
    fleet.report_alive(desk.conn, member, True)


def fail_with(desk, error, times=50):
    def fail(question):
        raise error

    desk.model.rules["triage"] = fail
    for _ in range(times):
        with suppress(JobFailedError):
            return desk.work()


def test_an_open_merge_is_shown_with_what_waits(desk, owner):
    (desk.root / ".git" / "MERGE_HEAD").write_text(desk.head())
    enqueue(desk.conn, edit("Lamp", add("a", "The user owns a lamp.")))

    owner.visit("/")

    heading(owner, "Edits are waiting")
    owner.sees("1 edit can't land. A merge is under way")
    (desk.root / ".git" / "MERGE_HEAD").unlink()
    desk.settle()
    heading(owner, "Up to date")


def test_cancelled_and_failed_chats_are_not_finished(desk, owner):
    desk.read(CHATS[0])
    desk.enqueue(CHATS[1])
    fail_with(desk, BadAnswerError("Runaway."))
    desk.enqueue(CHATS[2])
    control.cancel(desk.conn)

    owner.visit("/")

    for words in ("1 of 3", "1 with failures", "1 cancelled"):
        owner.sees(words, "#conversations")


def test_a_stage_that_no_worker_takes_is_named(desk, owner):
    join(desk, ["patch"])
    desk.enqueue(CHATS[0])

    owner.visit("/")

    owner.sees("no worker is opening chats. Start wikiwright worker --stage read.")


def test_calls_that_keep_failing_are_named(desk, owner):
    join(desk)
    desk.enqueue(CHATS[0])
    desk.model.is_down = True
    with suppress(JobFailedError):
        desk.work()

    owner.visit("/")

    heading(owner, "Every call fails")
    owner.sees("The server is down. Start it.")
    desk.model.is_down = False
    while send_all(desk):
        desk.settle()
    heading(owner, "Up to date")


def test_one_passage_that_fails_is_a_retry_while_the_rest_work(desk, owner):
    join(desk)
    usual = desk.model.rules["triage"]
    desk.model.rules["triage"] = lambda q: (raising(ValueError()) if "Lamp 2" in q else usual)(q)
    desk.enqueue(*CHATS)
    while not column(desk.conn, "SELECT id FROM jobs WHERE error IS NOT NULL"):
        assert send_all(desk)

    owner.visit("/")

    heading(owner, "Working")
    owner.sees("1 job will be tried again", "#standing")


def test_a_chat_whose_edits_are_refused_is_not_finished(desk, owner):
    desk.enqueue(CHATS[0])
    desk.work()
    waiting = column(desk.conn, "SELECT id FROM edits WHERE state = 'pending'")
    mark_refused(desk.conn, dict.fromkeys(waiting, "it lost a citation"))

    owner.visit("/")

    owner.sees("0 of 1", "#conversations")
    owner.follow("1 with failures")
    owner.sees("it lost a citation")


def test_a_failed_comparison_leads_to_the_passage_that_it_shows(desk, owner):
    desk.model.rules["reconcile"] = raising(BadAnswerError("Runaway."))
    for month in (1, 2):
        desk.enqueue(chat(f"Chat {month}", month, f"I use the Copper Lamp on floor {month}."))
        while send_all(desk):
            desk.settle()
    owner.visit("/failed")
    card = owner.page.locator(".failure")
    passage = card.locator("blockquote").inner_text()

    owner.follow(f"Chat {passage[-2]}", card)

    expect(owner.page.locator("mark#here")).to_have_text(passage)


def test_a_worker_that_loads_and_then_hangs_is_shown_doing_so(desk, owner):
    become_dispatcher(desk.conn)
    desk.enqueue(CHATS[0])
    fleet.report_preparing(desk.conn, "desk", "Loading the model", 600)

    owner.visit("/")

    heading(owner, "A worker is starting")
    owner.misses("No worker is connected")
    fleet.report_preparing(desk.conn, "desk", None, 0)
    join(desk)
    desk.conn.execute(
        "UPDATE jobs SET state = 'running', worker = 'desk', sent_at = now() - interval '7 min'"
    )
    heading(owner, "Stalled")
    owner.sees("stalled for 7 min")
    owner.sees("Opening chats read", "#stages")


def test_an_idle_tab_updates_in_place(desk, owner):
    owner.visit("/")
    heading(owner, "Up to date")
    owner.type("Search", "half a tho")

    desk.enqueue(CHATS[0])

    heading(owner, "Waiting for a worker")
    expect(owner.page.get_by_role("searchbox")).to_have_value("half a tho")
    expect(owner.page.get_by_role("searchbox")).to_be_focused()


def test_an_idle_spell_does_not_stretch_the_time_left(desk, owner, monkeypatch):
    monkeypatch.setattr("wikiwright.tasks.work.shipped_threshold", lambda *_: 0.0)
    join(desk)
    desk.read(*CHATS)
    # Those chats took 30 seconds each, four minutes ago.
    desk.conn.execute(
        "UPDATE jobs SET sent_at = now() - interval '330 s', finished_at = now() - interval '240 s'"
    )
    desk.enqueue(*(chat(f"More {n}", 1, f"I own a Jug {n}.") for n in range(20)))

    owner.visit("/")

    expect(owner.page.locator(".figures")).to_contain_text(re.compile(r"\b(9|10|11) min"))


def test_each_failure_shows_its_chat_passage_time_and_attempts(desk, owner):
    desk.enqueue(*CHATS[:2])
    fail_with(desk, BadAnswerError("Runaway."))
    owner.visit("/failed?from=50")
    card = owner.page.locator(".failure").filter(has_text="I own a Lamp 2.")
    expect(card).to_contain_text(re.compile(r"Chat 2 ·\s+\d{4}-\d\d-\d\d \d\d:\d\d · 1 attempt"))

    owner.follow("Retry", card)

    owner.sees("1 job sent to be tried again")
    expect(owner.page.locator(".failure")).to_have_count(1)
    fail_with(desk, BadAnswerError("Runaway."))
    expect(card).to_contain_text("Failed again after your retry.")
    owner.follow("Chat 2", card)
    expect(owner.page.locator("mark#here")).to_have_text("I own a Lamp 2.")


@pytest.mark.parametrize("verdict", ["Promote", "Reject"])
def test_a_draft_is_explained_decided_and_reopened(drafts, owner, verdict):
    owner.visit("/drafts")
    owner.sees("The chat doesn't clearly say this.")
    owner.misses("evidence_")

    for _ in range(2):
        owner.follow(verdict)
        drafts.read()
        owner.sees("The user owns a Marigaux Oboe.", "#receipt")
        owner.sees("No draft is waiting.")
        assert ("Marigaux_Oboe" in drafts.stems()) == (verdict == "Promote")
        owner.follow("Undo")
        assert "Marigaux_Oboe" not in drafts.stems() and not read_decisions(drafts.root).reviews

    owner.follow("Music")
    owner.sees("I own a Marigaux Oboe.", "mark#here")


@pytest.mark.parametrize(
    ("kind", "button", "said"),
    [
        ("MERGE", "Merge them", "may mean the same"),
        ("CONTRADICTION", "The second holds", "conflict"),
    ],
)
def test_the_librarians_question_is_answered_beside_the_drafts(
    household, owner, kind, button, said
):
    lamp, canoe = (find_record(household.root, name) for name in ("Copper Lamp", "Cedar Canoe"))
    signal = Signal(id="q", kind=kind, claims=tuple(lamp.claims), other=canoe.entity)
    household.land(edit("Copper Lamp", signal, entity=lamp.entity))
    before = household.written()
    owner.visit("/drafts")
    owner.sees(said)

    owner.follow(button)

    owner.misses(button)
    assert household.written() != before
    owner.follow("Undo")
    owner.sees(button)
    assert household.written() == before


def test_a_promotion_is_accepted_while_the_vault_is_busy_and_lands_whole(drafts, owner):
    owner.visit("/drafts")
    with writer_lock(drafts.root):
        owner.press(owner.control("Promote"))

        owner.sees("Accepted, and on its way.")
        owner.sees("No draft is waiting.")
        owner.look()
        assert not read_decisions(drafts.root).reviews
        assert not column(drafts.conn, "SELECT id FROM jobs WHERE state = 'pending'")

    owner.sees("Promoted", "#receipt")
    drafts.read()
    assert "Marigaux_Oboe" in drafts.stems()


@pytest.mark.parametrize("path", ["/drafts", "/tidy/delete?page=Ines"])
def test_a_second_click_has_no_second_effect_and_no_error(household, drafts, owner, path):
    owner.visit(path)
    # The first click arrives and is carried out, but its answer is never shown.
    owner.page.evaluate(
        """async () => {
            const form = document.querySelector("main form");
            const body = new URLSearchParams(new FormData(form));
            await fetch(form.action, {method: "POST", body});
        }"""
    )

    owner.follow(owner.main.locator("button.primary"))

    expect(owner.control("Undo")).to_be_visible()
    assert column(drafts.conn, "SELECT state FROM requests") == ["done"]


def test_the_way_to_flower_says_where_its_password_is(desk, owner, home):
    owner.visit("/")

    owner.follow("Flower")

    owner.sees(f"wikiwright. The password is in this file on the hub: {home}/flower-password")
