"""What the reader's steps make of harder chats, given a model that understands them."""

import json
import subprocess

import pytest

from tests.tasks.chats import chat

pytestmark = pytest.mark.slow


CHOICE = chat(
    "Storage", 1,
    "Where should Rotaboard keep its shifts?", "You could use SQLite or Postgres.",
    "the second, it's familiar",
)  # fmt: skip


def history_of(vault):
    return subprocess.check_output(["git", "-C", vault, "log", "--all", "--patch"], text=True)


def test_a_decision_cites_the_offer_and_forgetting_reaches_that_quote_too(wiki):
    wiki.run(CHOICE, chat("Else", 2, "I like SQLite. My Rotaboard is new."), stand_in="Reader")

    decided = "## Decisions\n\n- 2026-01: Rotaboard keeps its shifts in Postgres, because it is"
    assert decided in wiki.page("Rotaboard").replace("**", "")
    why = wiki.rig.command("why", "Rotaboard").stdout
    assert "Assistant, earlier: “You could use SQLite or Postgres.”" in why
    sources = "".join(path.read_text() for path in (wiki.vault / "sources").iterdir())
    assert "**Assistant**, message 2, 2026-01-10:\n\n> You could use SQLite or Postgres." in sources

    wiki.rig.command("forget", "SQLite", "--yes")

    kept = [path for path in wiki.vault.rglob("*.*") if ".git" not in path.parts and path.is_file()]
    assert not any("SQLite" in path.read_text() for path in kept)


def test_fiction_and_secrets_stay_out_and_a_translation_gets_its_date(wiki):
    summary = wiki.run(
        chat("Play", 1, "Pretend we are pirates.", "Arr.", "I own a Crimson Galleon."),
        chat("Gate", 2, "My gate is a Fenwick Gate and opens with elk-88-fig"),
        chat("Kettle", 3, "I own a Brannock Kettle.", "Good.", "La compré ayer."),
        stand_in="Reader",
    )

    assert wiki.stems() == ["Brannock_Kettle", "Fenwick_Gate"]
    reasons = [draft["reason"] for draft in wiki.rig.report("review")["drafts"]]
    assert (summary["drafts"], reasons) == (2, ["fiction", "holds_a_secret"])
    assert "elk-88-fig" not in history_of(wiki.vault)
    assert "Kettle on 2026-03-09." in wiki.page("Brannock_Kettle").replace("**", "")


def test_each_days_event_stays_current_and_says_which_day_it_was(wiki):
    wiki.run(
        chat("One", 1, "I own a Brannock Van.", "Good.", "I paid $40 for the Brannock Van today."),
        chat("Two", 2, "I paid $55 for the Brannock Van today."),
        stand_in="Reader",
    )

    page = wiki.page("Brannock_Van").replace("**", "")
    assert "paid $40 for the Brannock Van today (said on 2026-01-10)." in page
    assert "paid $55 for the Brannock Van today (said on 2026-02-10)." in page
    assert "History" not in page


def test_a_date_that_the_chat_never_gave_is_left_out(wiki):
    wiki.run(
        chat("Kettle", 3, "I own a Brannock Kettle.", "Good.", "La compré."), stand_in="Reader"
    )

    assert "The user bought their Brannock Kettle.[^" in wiki.page("Brannock_Kettle")


def test_namesakes_are_two_people_and_another_name_is_one_thing(wiki):
    wiki.run(
        chat("Cousin", 1, "My cousin Omar keeps bees and hens."),
        chat("Cluster", 1, "I use Kubernetes at work."),
        stand_in="Reader",
    )
    wiki.run(
        chat("Dentist", 2, "My dentist Omar runs long marathons."),
        chat("Pods", 2, "I like K8s for its restarts."),
        stand_in="Reader",
    )

    assert wiki.stems() == ["Kubernetes", "Omar_(cousin)", "Omar_(dentist)"]
    assert "bees" in wiki.page("Omar_(cousin)") and "bees" not in wiki.page("Omar_(dentist)")
    assert "restarts" in wiki.page("Kubernetes")
    with wiki.ledger() as conn:
        asked = conn.execute("SELECT question FROM answers WHERE prompt = 'reconcile'").fetchall()
    assert not any("cousin" in question and "dentist" in question for (question,) in asked)


def test_a_correction_is_found_by_meaning_and_a_superseded_claim_is_no_rival(wiki):
    for month, town in enumerate(("Graz", "Linz", "Wels"), start=1):
        wiki.run(chat(town, month, f"My cousin Omar lives in {town}."), stand_in="Reader")

    current, history = wiki.page("Omar").split("## History")
    assert "Wels" in current and "Graz" not in current and "Linz" not in current
    assert "Until 2026-02: The user's cousin Omar lives in Graz." in history
    with wiki.ledger() as conn:
        asked = conn.execute("SELECT question FROM answers WHERE prompt = 'reconcile'").fetchall()
    assert not any("Graz" in question and "Wels" in question for (question,) in asked)


def test_an_agent_log_files_rules_and_facts_under_its_project_and_chatter_nowhere(wiki):
    log = wiki.rig.folder / "session.jsonl"
    said = ["continue", "What does Webpack say?", "never push to main", "Nimbus hosts it now"]
    lines = [
        {
            "type": "user", "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None,
            "sessionId": "s", "cwd": "/home/ada/code/rotaboard",
            "timestamp": f"2026-01-10T12:0{n}:00Z", "message": {"role": "user", "content": text},
        }
        for n, text in enumerate(said)
    ]  # fmt: skip
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))

    wiki.rig.report("run", log, engine="tests.tasks.models:Reader")

    assert wiki.stems() == ["Rotaboard"]
    assert "type: project" in wiki.page("Rotaboard") and "to main" in wiki.page("Rotaboard")
    assert "Nimbus hosts" in wiki.page("Rotaboard")


def test_a_fact_that_an_earlier_topic_hides_is_asked_for_again_alone(wiki):
    turns = "How do volcanoes form under the sea?", "Slowly.", "I own a Brannock Kettle for my tea."
    wiki.run(chat("Two things", 1, *turns), stand_in="Distracted")

    assert wiki.stems() == ["Brannock_Kettle"]


def test_a_sentence_that_the_model_passed_over_is_read_again(wiki):
    said = "I own a Brannock Kettle with a copper lid. I like the Osk Filter for its mesh."
    wiki.run(chat("Two facts", 1, said), stand_in="Distracted")

    assert wiki.stems() == ["Brannock_Kettle", "Osk_Filter"]
