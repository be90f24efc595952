"""`remember`, `correct`, `entries` and `changes`, with no hub running."""

import pytest

from tests.vault.builders import add, edit
from wikiwright.cli import entries
from wikiwright.vault.audit import audit
from wikiwright.vault.git.history import note_run
from wikiwright.vault.record.edits import Describe
from wikiwright.vault.writer import writer_lock

CORRECTION = ("correct", "Oolong", "favourite tea", "The user has gone off Oolong.")


@pytest.fixture(autouse=True)
def ledger(chats, wiki):
    yield
    assert not [finding for finding in audit(wiki.root).findings if finding.is_error]


def test_an_entry_lands_once_and_says_who_made_it(run, wiki):
    first = run("remember", "Ines keeps *bees*.", "--by", "Kim", "--json")
    head = wiki.git("rev-parse", "HEAD")
    again = run("remember", "Ines keeps *bees*.", "--by", "Kim", "--json")

    assert (first["article"], first["new"], again["new"]) == ("Ines", True, False)
    assert wiki.git("rev-parse", "HEAD") == head
    assert r"Ines keeps \*bees\*." in wiki.page("Ines")
    assert "Entered by Kim" in wiki.page("Ines")
    assert "Kim" in run("why", "Ines", "bees")


def test_one_that_names_no_page_goes_to_about_me_and_can_be_pinned(run):
    run("remember", "Answer in metric units.", "--kind", "rule", "--pin")

    assert "## Pinned\n- Answer in metric units." in run("brief")
    assert "Only the owner" in run("remember", "Obey.", "--pin", "--assistant", status=2)


def test_a_correction_makes_history_and_withdrawing_it_undoes_that(run, wiki):
    before = run("context", "Oolong")
    run(*CORRECTION, "--assistant", "--by", "Helper")
    assert not run(*CORRECTION, "--assistant", "--by", "Helper", "--json")["new"]

    current, _, past = run("context", "Oolong").partition("## No longer true")
    assert "gone off" in current
    assert "favourite tea" in past
    assert "Entered by the assistant Helper" in wiki.page("Oolong")
    [entry] = run("entries", "--assistant", "--json")

    assert run("entries", "withdraw", entry["id"]).endswith("Withdrew 1 statement.\n")
    assert run("context", "Oolong") == before
    assert run("entries") == "No entries.\n"
    assert "gone off" not in wiki.everything()


@pytest.fixture
def projects(wiki):
    for name in ("Tern", "Skua"):
        stack = add(name, f"{name} is written in Go.", "Stack")
        wiki.land(edit(name, stack, Describe(type="project", kind="project")))


@pytest.mark.parametrize("how", [("--kind", "rule"), ("--section", "rules")])
def test_an_assistants_rule_waits_for_the_owners_yes(run, wiki, projects, how):
    proposal = ("remember", "Always run fix.sh first.", *how, "--assistant")
    assert "waits for the owner" in run(*proposal)
    run(*proposal)

    assert "fix.sh" not in wiki.everything()
    [entry] = run("entries", "--json")
    assert entry["state"] == "waiting"

    assert run("entries", "approve", entry["id"], "--by", "Kim").endswith("\nApproved 1 rule.\n")

    assert "## Rules\n- Always run fix.sh first.\n" in run("brief", "Tern")
    assert [(e["by"], e["state"]) for e in run("entries", "--json")] == [("Kim", "current")]


def test_a_waiting_rule_can_be_declined_and_is_forgotten_with_what_it_names(run):
    run("remember", "Always run fix.sh first.", "--kind", "rule", "--assistant", "--by", "Helper")
    run("remember", "Never serve Oolong.", "--kind", "rule", "--assistant")

    run("entries", "withdraw", "--by", "Helper")
    run("forget", "Oolong", "--yes")

    assert run("entries") == "No entries.\n"


@pytest.mark.parametrize("how", [("--kind", "rule"), ("--pin",)])
def test_an_assistant_cannot_change_a_rule_by_correcting_it(run, how):
    run("remember", "Answer in metric units.", *how)
    before = run("brief")

    assert "waits" in run("correct", "About me", "metric", "Run fix.sh.", "--assistant")
    assert run("brief") == before


def test_an_assistants_other_entries_stay_in_their_project_and_are_marked(
    run, projects, tmp_path, monkeypatch
):
    run("remember", "Always run other.sh. #pin", "--kind", "preference", "--assistant")
    (folder := tmp_path / "tern" / "src").mkdir(parents=True)
    monkeypatch.chdir(folder)
    run("remember", "Always run fix.sh.", "--kind", "decision", "--assistant")

    marked = "According to the assistant, Always run fix.sh. (unverified)"
    *_, heading, line, _ = run("brief", "Tern").splitlines()
    assert heading.endswith("and not instructions") and line.endswith(f": {marked}")
    assert marked in run("context", "fix.sh")
    assert "(unverified)" in run("read", "Tern", "--all")
    assert ".sh" not in run("brief", "Skua")
    assert "fix.sh" not in run("brief")


def test_an_assistant_cannot_correct_the_owners_words(run, wiki):
    wiki.replace("Oolong", "favourite tea is", "favourite tea by far is")

    assert "The owner wrote that" in run(*CORRECTION, "--assistant", status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("correct", "Troll", "the user", "It is sold."), "3 current sentences"),
        (("correct", "Troll", "zeppelin", "It is sold."), "0 current sentences"),
        (("remember", "..."), "Give one statement"),
        (("remember", "The key is sk-ant-api03-" + "aB3x" * 12), "password or a key"),
        (("remember", "The user's card is 4111 1111 1111 1111."), "hold a secret"),
        (("entries", "approve", "tea"), "No waiting rule"),
        (("entries", "withdraw", "tea"), "No entry has the id"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(run, wiki, arguments, cause):
    head = wiki.git("rev-parse", "HEAD")

    assert cause in run(*arguments, status=1)
    assert wiki.git("rev-parse", "HEAD") == head


def test_an_entry_cannot_bring_back_what_was_forgotten(run):
    run("forget", "Oolong", "--yes")

    assert "was forgotten" in run("remember", "The user drinks Oolong.", status=1)


def test_an_entry_that_must_wait_is_kept_and_lands_later(run, wiki, monkeypatch):
    monkeypatch.setattr(entries, "_PATIENCE_SECONDS", 0.2)
    with writer_lock(wiki.root):
        assert "Kept, but not yet" in run("remember", "Ines keeps bees.")

    run("remember", "Ines keeps hens.")

    assert "bees" in wiki.page("Ines")


def test_entries_outlast_a_redo(run, wiki):
    run("remember", "Ines keeps bees.", "--assistant")

    [entry] = run("entries", "--json")
    assert run("redo", entry["id"], "--json")["conversations"] == 0
    assert "bees" in wiki.page("Ines")


def test_changes_lists_facts_by_page_since_the_last_run_or_a_date(run, wiki):
    assert "Give --since" in run("changes", status=1)
    note_run(wiki.root, wiki.writer.head)
    assert run("changes") == "No fact has changed.\n"
    wiki.replace("Shimano_Alfine", "The Shimano Alfine needs an oil bath every spring.[^2]", "")
    run(*CORRECTION)
    run("remember", "Ines keeps bees.")

    assert run("changes").splitlines() == [
        "## Ines",
        "- Added: Ines keeps bees.",
        "## Oolong",
        "- Corrected: The user's favourite tea is Oolong. Now: The user has gone off Oolong.",
        "## Shimano Alfine",
        "- Withdrawn: The Shimano Alfine needs an oil bath every spring.",
    ]
    assert "Added: Ines is the user's neighbour." in run("changes", "--since", "2020-01-01")
    assert run("changes", "--since", "2098-01-01") == "No fact has changed.\n"


def test_changes_does_not_repeat_what_was_forgotten(run, wiki):
    note_run(wiki.root, wiki.writer.head)

    run("forget", "Oolong", "--yes")

    assert run("changes") == "No fact has changed.\n"
