"""The owner's commands, on pages that have notes."""

import json

import pytest

from tests.tasks.chats import chat
from tests.vault.builders import Wiki
from wikiwright.vault.why import find_record, why
from wikiwright.workers.committer.correcting import Correct

SCRIPT = "\n".join(f"turn --speed {speed}" for speed in range(200))
SHAKE = chat(
    "Shake",
    3,
    "How do I steady my Brannock?",
    "Brannock is a benchtop lathe.\n\n1. Round the blank.\n2. Start at `500 rpm`.",
    "thanks, that worked",
)
CHUCK = chat(
    "Chuck",
    4,
    "How do I fit chucks to Brannock?",
    "Run this:\n\n```sh\nchuck --fit [[a]] [b](c.md) [^1]\n\n# done\n```",
)
LONG = chat("Long", 5, "How do I script the Brannock?", f"Use this.\n\n```\n{SCRIPT}\n```")
BRAZING = chat("Joints", 7, "What makes Brazing so strong?", "Brazing is a way to join metal.")
OSK = chat("Oil", 6, "How do I oil the Osk?", "| Part | Oil |\n|---|---|\n| Cam | light |")


@pytest.fixture
def pages(desk):
    desk.read(SHAKE, CHUCK, LONG, OSK)
    assert desk.stems() == ["Brannock", "Osk"] and "More in the chat" in desk.page("Brannock")
    return {stem: desk.page(stem) for stem in desk.stems()}


def test_why_gives_a_notes_question_and_reply(pages, run):
    shown = run("why", "Brannock", "blank")

    assert "steady my Brannock" in shown and "Round the blank" in shown and "“Shake”" in shown
    assert "chuck" not in shown and "“Shake”" in run("why", "Brannock", "benchtop lathe")


def test_a_moved_note_takes_its_heading_and_edits_but_defines_no_other_page(desk, pages, run):
    desk.replace("Brannock", "500 rpm", "400 rpm")

    run("move", "Brannock", "blank", "--to", "Osk")

    lead, _, rest = desk.page("Osk").partition("\n## ")
    assert "benchtop" not in lead + desk.page("Brannock") and "teady" not in desk.page("Brannock")
    assert "Steady my Brannock\n" in rest and "> 2. Start at `400 rpm`." in rest


def test_a_note_can_start_a_page(desk, pages, run):
    run("move", "Brannock", "chuck --fit", "--to", "Chucks")

    assert "> # done" in desk.page("Chucks") and "chuck" not in desk.page("Brannock")


def test_a_passing_question_can_be_given_its_subjects_page(desk, run):
    desk.read(BRAZING)

    run("move", "Crafts", "join metal", "--to", "Brazing")
    desk.wikify()

    assert "Crafts" not in desk.stems() and "> Brazing is a way" in desk.page("Brazing")


def test_a_passing_question_can_be_forgotten_by_its_subject(desk, run):
    desk.read(BRAZING, chat("Wax", 8, "What makes Beeswax so soft?", "Its esters."))

    run("forget", "Brazing", "--yes")

    everything = desk.everything() + desk.ledger_text() + desk.git("log", "--all", "--patch")
    assert "Its esters" in desk.page("Crafts") and "brazing" not in everything.lower()


def test_a_note_can_be_outdated_and_then_wrong(desk, pages, run, exported):
    record = find_record(desk.root, "Brannock")
    note = {"entity": record.entity, "claims": [why(record, "blank")[0].claims[0].id]}

    desk.ask(Correct(command="outdated", **note))

    now, _, past = desk.page("Brannock").partition("## History")
    assert "blank" not in now and "benchtop" not in now and "> 1. Round the blank." in past

    desk.ask(Correct(command="wrong", **note))

    assert "blank" not in desk.page("Brannock") + exported()


def test_unmerge_takes_a_merge_of_notes_back(desk, pages, run):
    run("merge", "Osk", "Brannock")
    merged = desk.page("Brannock")
    assert "> | Cam | light |" in merged and merged.count("The user asked") == 1

    run("unmerge", "Brannock", "Osk")

    assert {stem: desk.page(stem) for stem in desk.stems()} == pages


def test_a_folded_pages_definition_does_not_open_another(desk, pages, run):
    run("fold", "Brannock", "--into", "Osk")

    lead, _, rest = desk.page("Osk").partition("\n## ")
    assert "benchtop" not in lead and "Round the blank" in rest and "chuck --fit" in rest


@pytest.mark.parametrize("hidden", ["chat", "page"])
def test_a_private_note_is_in_no_export(desk, pages, run, exported, hidden):
    if hidden == "chat":
        run("mark", "Shake", "--private")
    else:
        desk.replace("Brannock", "\ntags:", "\nprivate: true\ntags:")

    text = exported() + run("context", "steady Brannock")

    assert "Cam" in text and ("chuck --fit" in text) == (hidden == "chat")
    assert not [
        word for word in ("Shake", "teady my", "blank", "benchtop", "March") if word in text
    ]


def test_a_public_page_is_exported_without_the_note_that_names_a_private_one(desk, pages, exported):
    desk.read(chat("Belt", 7, "How do I belt the Brannock?", "Borrow one from the Osk, and pull."))
    desk.replace("Osk", "\ntags:", "\nprivate: true\ntags:")

    text = exported()

    assert "Round the blank" in text and not [w for w in ("Osk", "Borrow", "elt the") if w in text]


def test_forgetting_a_thing_takes_the_notes_that_name_it(desk, pages, run):
    desk.read(chat("Belt", 7, "How do I belt the Brannock?", "Borrow one from the Osk, and pull."))

    run("forget", "Osk", "--yes")

    assert desk.page("Brannock") == pages["Brannock"]
    assert "Osk" not in desk.everything() + desk.ledger_text() + desk.git("log", "--all", "--patch")


def test_redo_brings_the_same_notes_and_keeps_the_owners_changes(desk, pages, run):
    desk.replace("Brannock", "`500 rpm`.\n", "`400 rpm`.\n\nSand helps.\n")
    page = desk.page("Brannock")
    desk.replace("Brannock", page[page.index("## Chucks") : page.index("## Script")], "")
    desk.committer.look_around(0)
    edited = desk.page("Brannock")

    run("redo", "--all")
    assert desk.stems() == ["Brannock"]
    desk.read()

    assert (desk.page("Brannock"), desk.page("Osk")) == (edited, pages["Osk"])


def test_a_chat_of_fiction_has_no_notes_until_it_is_the_owners_again(desk, pages, run):
    run("mark", "Shake", "Oil", "--fiction")

    assert desk.stems() == ["Brannock"] and "teady" not in desk.page("Brannock")
    run("redo", "Shake")
    desk.read()
    assert "blank" not in desk.everything()

    run("mark", "Shake", "Oil", "--mine")
    desk.read()

    assert {stem: desk.page(stem) for stem in desk.stems()} == pages


def test_a_reworded_note_of_fiction_stays_as_the_owners_text(desk, pages, run):
    desk.replace("Brannock", "500 rpm", "400 rpm")

    run("mark", "Shake", "--fiction")
    run("mark", "Shake", "--mine")
    desk.read()

    page = desk.page("Brannock")
    assert page.count("Round the blank") == 1 and "`400 rpm`" in page and "500" not in page


def test_a_fiction_mark_is_undone_whole_where_the_owner_had_reworded(desk, pages, run):
    desk.replace("Brannock", "500 rpm", "400 rpm")
    desk.look()
    before = desk.page("Brannock")

    run("mark", "Shake", "--fiction")
    assert "400 rpm" in desk.page("Brannock") and "Shake" not in desk.page("Brannock")
    run("undo", "last")

    assert desk.page("Brannock") == before


def test_notes_come_through_an_export_and_an_import(
    desk, pages, run, exported, tmp_path, monkeypatch
):
    text = exported()
    assert "chuck --fit [[a]] [b](c.md) [^1]" in text and "[More in the chat](/sources/" in text
    monkeypatch.delenv("WIKIWRIGHT_DATABASE_URL")

    report = json.loads(run("import", "okf", tmp_path / "bundle", "--json", vault=tmp_path / "new"))

    new = Wiki(tmp_path / "new")
    assert not report["errors"] and {stem: new.page(stem) for stem in new.stems()} == pages
    old, copied = (
        {p.name: p.read_text() for p in (w.root / "sources").iterdir()} for w in (desk, new)
    )
    assert copied == old
