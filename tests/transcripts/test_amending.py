"""Importing again takes back what no longer holds, from the ledger and from the vault."""

import pytest

from tests.desk import open_desk
from tests.transcripts.samples import MARCH, chatgpt, jsonl, turns, write
from tests.transcripts.test_agent_logs import entry
from tests.transcripts.test_copilot_cline_perplexity import DETAILS, sent
from tests.transcripts.test_speakers import REFUSED, result
from tests.vault.builders import column
from wikiwright.ledger.knowledge.curation import find_conversations
from wikiwright.ledger.queue.notices import recent_notices
from wikiwright.transcripts.formats import cline
from wikiwright.vault.record.finding import read_records
from wikiwright.workers.intake import import_paths

KETTLE, LAMP, CANOE = "I own a Brannock Kettle.", "I own a Copper Lamp.", "I own a Cedar Canoe."


@pytest.fixture
def desk(tmp_path, database_url, pool):
    with open_desk(tmp_path / "wiki", database_url, pool) as desk:
        yield desk
        assert not column(desk.conn, "SELECT error FROM jobs WHERE state <> 'done'")


@pytest.fixture
def load(desk, tmp_path):
    def load(content, name="export", work=True):
        report = import_paths(desk.pool, [write(tmp_path, content, name)])
        if work:
            desk.settle()
            desk.read()
        return report

    return load


def claims(desk):
    return [entry.claim for record in read_records(desk.root) for entry in record.claims.values()]


def owned(desk):
    """As the pages and their source pages tell it."""
    pages = [*desk.root.glob("articles/*.md"), *desk.root.glob("sources/*.md")]
    text = "".join(path.read_text() for path in pages)
    return [name for name in ("Kettle", "Lamp", "Canoe") if name in text]


def transcript(desk):
    rows = desk.conn.execute("SELECT position, text FROM messages ORDER BY position").fetchall()
    assert [position for position, _ in rows] == list(range(len(rows)))
    return [text for _, text in rows]


def test_a_message_that_was_edited_away_is_withdrawn_and_no_older_export_undoes_that(desk, load):
    old = [chatgpt("a", KETTLE, "Good.", LAMP, "Fine.", update_time=MARCH + 1)]
    load(old)
    desk.model.asked.clear()

    report = load([chatgpt("a", KETTLE, "Good.", ("edit", CANOE), update_time=MARCH + 2)])

    assert (report.amended, report.withdrawn.messages, report.withdrawn.statements) == (1, 2, 1)
    assert report.changes[0].startswith("Withdrew 2 messages")
    assert not [asked for _, asked in desk.model.asked if f"Message: {KETTLE}" in asked]
    assert not load(old).changes
    assert (owned(desk), transcript(desk)) == (["Kettle", "Canoe"], [KETTLE, "Good.", CANOE])
    load([old[0] | {"update_time": MARCH + 3}])
    assert owned(desk) == ["Kettle", "Lamp"]


def test_an_older_export_that_comes_later_adds_no_branch_that_was_left(desk, load):
    load([chatgpt("a", KETTLE, "Good.", ("edit", CANOE), update_time=MARCH + 2)])
    load([chatgpt("a", KETTLE, "Good.", LAMP, update_time=MARCH + 1, title="Old")])
    assert owned(desk) == ["Kettle", "Canoe"]
    assert column(desk.conn, "SELECT title FROM conversations") == ["a"]


def test_work_that_was_waiting_never_reads_what_has_gone(desk, load):
    load([chatgpt("a", LAMP, "Good.", KETTLE)], work=False)
    load([chatgpt("a", CANOE, "Good.", KETTLE)])
    assert (owned(desk), transcript(desk)) == (["Kettle", "Canoe"], [CANOE, "Good.", KETTLE])
    assert "Lamp" not in desk.git("log", "-p")


def test_a_claim_goes_with_any_turn_that_it_rests_on_and_its_own_message_is_read_again(desk, load):
    load([chatgpt("a", LAMP, "Good.", "It is blue.")])
    assert "The Copper Lamp is blue." in [claim.text for claim in claims(desk)]

    load([chatgpt("a", CANOE, "Good.", "It is blue.")])

    assert owned(desk) == ["Canoe"]
    assert "The Cedar Canoe is blue." in [claim.text for claim in claims(desk)]


def test_a_claim_that_rests_on_a_reply_goes_when_that_is_written_anew(desk, load):
    load([chatgpt("a", KETTLE, "Nice.")])
    ((reply,),) = desk.conn.execute("SELECT id FROM messages WHERE role = 'assistant'")
    record = next(record for record in read_records(desk.root) if record.claims)
    with desk.writer.changing() as change:
        for id in record.claims:
            change.store.amend_claim(id, message=reply, role="assistant")
        desk.committer.note(desk.writer.commit(change, "As if the assistant had said it"))

    load([chatgpt("a", KETTLE, ("again", "Good."))])

    assert {claim.role for claim in claims(desk)} == {"user"}


def test_a_chat_marked_do_not_remember_is_forgotten(desk, load):
    load([chatgpt("a", KETTLE), chatgpt("b", LAMP)])

    report = load([chatgpt("b", LAMP, is_do_not_remember=True)])

    assert (report.withdrawn.conversations, report.withdrawn.statements) == (1, 1)
    assert "do-not-remember" in report.changes[0]
    assert owned(desk) == ["Kettle"] and "Lamp" not in desk.ledger_text()
    assert load([chatgpt("b", LAMP)]).forgotten == 1


def test_a_renamed_chat_has_its_new_title_everywhere(desk, load):
    load([chatgpt("a", KETTLE, title="Boiling")])
    desk.conn.execute("INSERT INTO secrets SELECT id, 'elk-88' FROM conversations")

    report = load([chatgpt("a", KETTLE, title="Tea at elk-88")])

    assert (report.renamed, report.jobs) == (1, 0)
    assert len(find_conversations(desk.conn, ["tea at elk-88"])) == 1
    pages = [*desk.root.glob("articles/*.md"), *desk.root.glob("sources/*.md")]
    text = "".join(path.read_text() for path in pages)
    assert "|Tea at" in text and "# Tea at" in text
    assert "Boiling" not in text and "elk-88" not in text


def at(minute):
    return f"2026-03-01T12:{minute:02}:00Z"


def log(*, is_known):
    """Without what marks them, a plan and a refusal are read as an earlier reader read them."""
    return jsonl(
        entry("a", None, LAMP, timestamp=at(0), planContent="…" * is_known),
        entry("b", "a", "Good.", "assistant", timestamp=at(1)),
        result("c", "b", REFUSED + CANOE, is_known, timestamp=at(2)),
        entry("d", "c", KETTLE, timestamp=at(3)),
        entry("e", "d", "The Copper Lamp is red.", timestamp=at(4), isMeta=is_known),
    )


def test_a_log_that_is_read_better_is_mended(desk, load):
    load(log(is_known=False))
    assert owned(desk) == ["Kettle", "Lamp"]

    load(log(is_known=True))

    assert (owned(desk), transcript(desk)) == (["Kettle", "Canoe"], ["Good.", CANOE, KETTLE])
    assert {(claim.position, claim.source.title) for claim in claims(desk)} == {
        (1, CANOE),
        (2, CANOE),
    }
    assert len(claims(desk)) == len(column(desk.conn, "SELECT id FROM claims")) == 2
    assert load(log(is_known=True)).unchanged == 1


@pytest.mark.parametrize(
    "mark", [{"planContent": "…"}, {"cwd": "/h/.claude-mem/observer-sessions"}]
)
def test_a_log_with_nothing_of_the_users_is_withdrawn_whole(desk, load, mark):
    load(jsonl(entry("a", None, LAMP, timestamp=at(0))))
    assert load(jsonl(entry("a", None, LAMP, timestamp=at(0), **mark))).withdrawn.statements == 1
    assert not owned(desk) and not column(desk.conn, "SELECT id FROM conversations")


def test_a_cline_task_that_was_read_as_plain_messages_is_mended(desk, load, monkeypatch):
    task = [sent(f"<task>\n{KETTLE}\n</task>", DETAILS), sent("[read_file] Result:"), sent(LAMP)]
    with monkeypatch.context() as earlier:
        earlier.setattr(cline, "recognises", lambda record: False)
        load(task)
    assert "Lamp" in owned(desk)

    load(task)

    assert (owned(desk), transcript(desk)) == (["Kettle"], [KETTLE])


LINES = [
    jsonl(entry(key, parent, text, timestamp=at(minute)))
    for minute, (key, parent, text) in enumerate(
        [("a", None, KETTLE), ("b", "a", LAMP), ("c", "b", CANOE)]
    )
]
WHOLE = chatgpt("a", KETTLE, "Good.", LAMP, "Fine.", CANOE)
HEADLESS = {key: node for key, node in WHOLE["mapping"].items() if not key.endswith("01")}


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("".join(LINES), LINES[0]),
        ("".join(LINES), LINES[2]),
        ("".join(LINES), LINES[0] + LINES[1][:-9] + "\n" + LINES[2]),
        ([WHOLE], [chatgpt("a", KETTLE, "Good.", "", "Fine.", CANOE, update_time=MARCH)]),
        ([WHOLE], [WHOLE | {"mapping": HEADLESS}]),
        (turns(KETTLE, "Good.", LAMP), turns(KETTLE, "Good.", CANOE)),
    ],
    ids=["earlier copy", "later part", "broken line", "blanked", "lost node", "no id"],
)
def test_in_doubt_nothing_is_withdrawn(desk, load, first, again):
    load(first, work=False)
    assert not load(again).changes
    assert owned(desk) == ["Kettle", "Lamp", "Canoe"]


def test_what_a_fork_still_has_is_not_lost_with_its_parents_edit(desk, load):
    shared = [("1" * 32, KETTLE), ("2" * 32, "Good."), ("3" * 32, LAMP)]
    fork = chatgpt("fork", *shared, "Fine.", "Thanks.")
    load([chatgpt("parent", *shared), fork])

    load([chatgpt("parent", *shared[:2], CANOE), fork])

    assert owned(desk) == ["Kettle", "Lamp", "Canoe"]


def test_a_broken_page_only_delays_a_withdrawal(desk, load):
    load([chatgpt("a", KETTLE, "Good.", LAMP)])
    page = next(p for p in desk.root.glob("articles/*.md") if "Copper Lamp" in p.read_text())
    whole = page.read_text()
    page.write_text(whole + "\n```\n")
    edited = [chatgpt("a", KETTLE, "Good.", ("edit", "Thanks."))]

    load(edited)
    assert any("import again" in notice for notice in recent_notices(desk.conn))
    page.write_text(whole)
    load(edited)

    assert owned(desk) == ["Kettle"]
    assert not any("import again" in notice for notice in recent_notices(desk.conn))
