"""A decision leaves one record wherever it is made, and is undone from anywhere."""

import asyncio
import json
import re
from functools import partial

import pytest
from mcp import Client

from tests.tasks.chats import chat
from tests.vault.builders import column, edit
from wikiwright.cli.undo import undo_for_assistant
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.mcp_server import create_server
from wikiwright.reading.mcp_writing import add_undoing_tools
from wikiwright.reading.scope import Scope
from wikiwright.vault.record.edits import Signal
from wikiwright.vault.why import find_record

CANOE, LAMP, BRACE = "Cedar Canoe", "Copper Lamp", "Padded Brace"
MERGE, MOVE = ("merge", CANOE, LAMP), ("move", CANOE, "is green", "--to", LAMP)
OUTDATE, REMEMBER = ("correct", CANOE, "is green", "--outdated"), ("remember", "Ines keeps bees.")
FICTION = ("mark", "Boats", "--fiction")
# The last command of each is the decision.
TIDYING = [
    [MERGE],
    [MERGE, ("unmerge", LAMP, CANOE)],
    [("fold", CANOE)],
    [MOVE],
    [("move", CANOE, "is green", "--to", "Colours")],
    [("split", CANOE, "Problems and fixes")],
    [OUTDATE],
    [OUTDATE, ("correct", CANOE, "is green", "--still-true")],
    [("correct", CANOE, "is green", "The Cedar Canoe is red.")],
    [REMEMBER],
]
THE_OWNERS_ALONE = [
    [("correct", CANOE, "is green", "--wrong")],
    [(*REMEMBER, "--by", "Kim"), ("entries", "withdraw", "--by", "Kim")],
    [("remember", "Answer in metric units.", "--kind", "rule")],
    [(*REMEMBER, "--pin")],
    [FICTION],
    [("mark", "Boats", "--private")],
    [("mark", "--page", CANOE, "--private")],
    [("mark", "--page", CANOE, "--private"), ("mark", "--page", CANOE, "--public")],
    [("mark", "--page", CANOE, "--deleted")],
]


@pytest.fixture(autouse=True)
def household(desk, monkeypatch):
    monkeypatch.setattr("wikiwright.cli.entries.tells_a_secret", lambda settings, text: False)
    desk.read(
        chat("Boats", 2, f"I own a {CANOE}. The {CANOE} is green. The {CANOE} leaks water."),
        chat("Lights", 3, f"I own a {LAMP}. The {LAMP} is tall."),
        chat("Knee", 4, f"I own a {BRACE}. The {BRACE} is blue."),
    )


@pytest.fixture
def listed(run):
    return lambda: json.loads(run("undo", "--json"))


@pytest.fixture
def assistant(desk):
    def call(tool, scope=None, **arguments):
        server = create_server(desk.root, scope := scope or Scope(), None)
        take_back = partial(undo_for_assistant, desk.root)
        add_undoing_tools(server, desk.root, scope, LedgerLink(desk.root), take_back)

        async def session():
            async with Client(server) as client:
                return (await client.call_tool(tool, arguments)).content[0].text

        reply = asyncio.run(session())
        desk.committer.catch_up()
        return reply

    return call


def decide(desk, run, commands):
    """Returns the pages as they were before the last command."""
    for command in commands:
        before = desk.written()
        run(*command)
    return before


def is_kept_from(assistant, id, scope=None):
    refusal = assistant("undo", scope, id="unknown")
    return id not in assistant("undoable", scope) and assistant("undo", scope, id=id) == refusal


def undo_all(run, listed):
    for each in listed():
        run("undo", each["id"])


def test_an_assistant_undoes_a_command(desk, run, listed, assistant):
    for commands in TIDYING:
        before, last = decide(desk, run, commands), listed()[0]
        assert desk.written() != before and last["text"] in assistant("undoable"), commands

        assert assistant("undo", id=last["id"]) == f"Undone: {last['text']}", commands

        assert desk.written() == before, commands
        for earlier in listed()[1 : len(commands)]:
            run("undo", earlier["id"])


def test_the_owner_overrules_an_assistants_undoing(desk, run, listed, assistant):
    decide(desk, run, [REMEMBER, MERGE])
    after = desk.written()
    for each in listed():
        assistant("undo", id=each["id"])
    assert "by the assistant" in run("undo") and "nothing" in assistant("undoable")

    undo_all(run, listed)

    assert desk.written() == after


def test_only_the_owner_undoes_a_hiding_or_a_rule(desk, run, listed, assistant):
    for commands in THE_OWNERS_ALONE:
        before, id = decide(desk, run, commands), listed()[0]["id"]
        assert is_kept_from(assistant, id, Scope(private=True)), commands

        run("undo", id)

        assert desk.written() == before, commands
        undo_all(run, listed)
    assert "is green" in run("context", CANOE) and "There are no drafts" in run("review", "--all")
    assert not re.search("green|bees|metric", desk.git("log", "--format=%B"))


def test_the_web_page_and_the_command_leave_one_record_and_undo_each_other(
    desk, run, listed, client
):
    def post(path, **form):
        address = client.post(path, data=form).headers["location"]
        while "data-awaited" in client.get(address, follow_redirects=True).text:
            continue

    before = decide(desk, run, [MERGE])
    [by_command] = listed()
    assert f"/undo/{by_command['id']}" in client.get("/home").text
    post(f"/undo/{by_command['id']}")
    assert desk.written() == before and listed() == []

    post("/tidy/merge", page="Cedar_Canoe", into=LAMP)

    assert [each["text"] for each in listed()] == [by_command["text"]]
    run("undo", "last")
    assert desk.written() == before and "/undo/" not in client.get("/home").text


def test_all_are_listed_newest_first_and_forget_ends_them(desk, run, listed):
    for number in range(9):
        run("remember", f"Ines keeps {number} bees.")
    run("remember", "Ines keeps 8 bees.")
    run("fold", CANOE, "--dry-run")

    assert re.findall(r"keeps (\d)", run("undo")) == list("876543210")
    run("undo", id := listed()[4]["id"])
    assert "4 bees" not in desk.everything() and "5 bees" in desk.everything()
    assert "Nothing that can be undone" in run("undo", id, status=1)
    run(*OUTDATE)
    run("forget", "Boats", "--yes")
    assert "nothing to undo" in run("undo", "last", status=1) and "green" not in desk.ledger_text()


def test_a_chat_that_was_called_ones_own_is_fiction_again(desk, run):
    before = decide(desk, run, [FICTION, ("mark", "Boats", "--mine")])
    desk.read()
    assert "is green" in desk.page("Cedar_Canoe")

    run("undo", "last")

    assert desk.written() == before and "is green" in run("review", "--all")


@pytest.mark.parametrize("verdict", ["promote", "reject"])
def test_reviewed_drafts_wait_again(desk, run, verdict):
    run(*FICTION)
    before, drafts = desk.written(), run("review", "--all")
    run("review", verdict, "--all")
    desk.read()

    run("undo", "last")

    assert desk.written() == before and run("review", "--all") == drafts


@pytest.mark.parametrize("answer", ["approve", "withdraw"])
def test_an_assistants_rule_waits_again(desk, run, answer):
    run("remember", "Always run fix.sh first.", "--kind", "rule", "--assistant")
    waiting = run("entries")
    run("entries", answer, waiting.split()[0])

    run("undo", "last")

    assert run("entries") == waiting and "fix.sh" not in desk.everything()


def test_review_asks_the_librarians_questions_and_then_only_of_likely_drafts(desk, run):
    desk.model.rules["verify"] = lambda question: False
    things = {"Oboe": -1.5, "Flute": -9, "Tuba": -0.2}
    desk.read(*(chat(thing, 6, f"I own a Marigaux {thing}.") for thing in things))
    desk.read(chat("Again", 7, f"I own a {LAMP}."))
    assert max(column(desk.conn, "SELECT margin FROM statements WHERE margin IS NOT NULL")) < 0
    for thing, margin in (things | {LAMP: -0.1}).items():
        query = "UPDATE statements SET margin = %s WHERE margin IS NOT NULL AND text LIKE %s"
        desk.conn.execute(query, (margin, f"%{thing}%"))
    lamp = find_record(desk.root, LAMP)
    signal = Signal(id="q", kind="CONTRADICTION", claims=tuple(lamp.claims))
    desk.land(edit(LAMP, signal, entity=lamp.entity))

    *asked, rest = run("review").strip().split("\n\n")

    assert [question.splitlines()[0].split()[-1] for question in asked] == [
        "holds.",
        "Tuba.",
        "Oboe.",
    ]
    assert "review promote" in asked[1] and rest.endswith("every draft: 4.")
    assert "Flute" in run("review", "--all")


def test_a_settled_question_is_open_again(desk, run):
    lamp = find_record(desk.root, LAMP)
    signal = Signal(id="q", kind="CONTRADICTION", claims=tuple(lamp.claims))
    desk.land(edit(LAMP, signal, entity=lamp.entity))
    before, asked = desk.written(), run("talk")
    run("talk", "keep", "q", 1)
    assert desk.written() != before

    run("undo", "last")

    assert desk.written() == before and run("talk") == asked


def test_new_facts_follow_an_unmerge_that_was_undone(desk, run):
    decide(desk, run, [MERGE, ("unmerge", LAMP, CANOE), ("undo", "last")])

    desk.read(chat("Later", 6, f"The {CANOE} is long."))

    assert "is long" in desk.page("Copper_Lamp")
    query = "SELECT DISTINCT entity_id FROM entity_names WHERE name IN (%s, %s)"
    assert len(column(desk.conn, query, CANOE, LAMP)) == 1


def test_what_is_hidden_later_leaves_an_assistants_list(desk, run, listed, assistant):
    run(*MOVE)
    [moved] = listed()
    for hiding in [
        [("mark", "--page", LAMP, "--private")],
        [("mark", "Boats", "--private")],
        [("correct", LAMP, "is green", "--wrong")],
        [("mark", "--page", LAMP, "--deleted")],
        [("mark", "--page", BRACE, "--private"), ("move", LAMP, "is green", "--to", BRACE)],
    ]:
        assert moved["id"] in assistant("undoable"), hiding

        decide(desk, run, hiding)

        assert is_kept_from(assistant, moved["id"]) and "green" not in assistant("undoable"), hiding
        run("undo", "last")


def test_a_projects_assistant_keeps_to_its_page(run, listed, assistant):
    run(*OUTDATE)
    run("correct", LAMP, "is tall", "--outdated")

    assert "is tall" in assistant("undoable", Scope(project=LAMP))
    assert is_kept_from(assistant, listed()[1]["id"], Scope(project=LAMP))


HIDE = {title: ("mark", "--page", title, "--private") for title in (CANOE, LAMP, BRACE)}


def test_no_undo_makes_public_what_another_decision_hid(desk, run, listed):
    for commands, undone in [
        ([MERGE, HIDE[LAMP]], 1),
        ([MOVE, HIDE[LAMP]], 1),
        ([HIDE[LAMP], HIDE[CANOE], MERGE], 2),
        ([HIDE[BRACE], HIDE[CANOE], ("merge", BRACE, LAMP, "--yes"), MERGE], 1),
    ]:
        decide(desk, run, commands)

        assert "would make public" in run("undo", listed()[undone]["id"], status=1), commands

        assert "green" not in run("context", CANOE), commands
        undo_all(run, listed)


def test_a_verdict_that_makes_no_sense_is_refused(run, listed):
    for cause, *arguments in [
        ("Give either NEW", "correct", CANOE, "green"),
        ("Give either NEW", "correct", CANOE, "green", "It is red.", "--wrong"),
        ("by giving NEW", "correct", CANOE, "green", "--wrong", "--assistant"),
        ("needs --page", "mark", "Boats", "--deleted"),
        ("With --page", "mark", "--page", CANOE, "--fiction"),
    ]:
        assert cause in run(*arguments, status=2)
    assert listed() == []
