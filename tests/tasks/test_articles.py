"""From chats to a wiki that its owner shapes, through the commands."""

import pytest

from tests.tasks.chats import chat

pytestmark = pytest.mark.slow


KETTLE = chat("Kettle", 1, "I own a Brannock Kettle. It holds two litres of water.")
LIFE = chat("Life", 2, "I have trouble sleeping. My cousin Omar keeps bees and hens.")
FAN = chat("Fan", 3, "I own a Zephyr Fan that rattles at night.")
MODEL = {"engine": "tests.tasks.models:Reader"}


def test_a_run_ends_with_the_librarian_and_names_its_pages(new_wiki):
    wiki = new_wiki
    summary = wiki.run(KETTLE, LIFE, FAN, stand_in="Reader")

    assert summary["made"] == ["About me", "Brannock Kettle", "Omar"]
    assert "Zephyr Fan" in wiki.page("About_me") and "- [[Omar]]" in wiki.page("About_me")
    assert "rattles" in wiki.rig.command("read", "Zephyr Fan").stdout
    assert "[[Omar]]" in (wiki.vault / "Main_Page.md").read_text()
    again = wiki.rig.report("wikify", **MODEL)
    assert (again["changed"], again["model"]["calls"]) == ([], 0)

    wiki.rig.folder.joinpath("more.txt").write_text(
        "User: My Zephyr Fan leaks oil.\nAssistant: Oh."
    )
    shown = wiki.rig.command("run", wiki.rig.folder / "more.txt", **MODEL).stdout
    assert "Made:     Zephyr Fan\nChanged:  About me\n" in shown
    assert "rattles" in wiki.page("Zephyr_Fan") and "rattles" not in wiki.page("About_me")


def test_the_user_says_in_advance_who_they_are_and_what_their_project_is_called(new_wiki):
    wiki, articles = new_wiki, new_wiki.vault / "articles"
    articles.mkdir(parents=True)
    (articles / "About me.md").write_text("---\naliases: [Ada]\n---\nI am a nurse.\n")
    (articles / "Shifts.md").write_text("---\ntype: project\naliases: [rotaboard]\n---\nMy app.\n")

    said = "I use rotaboard on the night ward. I am Ada to my patients. I have trouble sleeping."
    wiki.run(chat("Ward", 1, said))

    assert wiki.stems() == ["About me", "Shifts"]
    assert "My app." in wiki.page("Shifts") and "night ward" in wiki.page("Shifts")
    assert all(words in wiki.page("About me") for words in ("a nurse.", "patients", "sleeping"))


def test_folded_pages_keep_their_facts_and_do_not_come_back(wiki):
    wiki.run(KETTLE, FAN, LIFE, stand_in="Reader")
    fan = wiki.vault / "articles" / "Zephyr_Fan.md"
    fan.write_text(fan.read_text().replace("night.[^1]", "night.[^1] So loud!"))
    (wiki.vault / "articles" / "Notes.md").write_text("See [[Zephyr_Fan]].\n")
    assert "into itself" in wiki.rig.command("fold", "Omar", "--into", "Omar", status=1).stderr
    assert wiki.rig.report("fold", "Zephyr Fan", "--dry-run")["removed"] == ["Zephyr Fan"]

    wiki.rig.command("fold", "Zephyr Fan", "Brannock Kettle")
    wiki.run(chat("Again", 4, "My Zephyr Fan leaks oil."))

    me = wiki.page("About_me")
    assert wiki.stems() == ["About_me", "Notes", "Omar"] and "aliases" not in me
    assert all(words in me for words in ("two litres", "rattles", "So loud!", "leaks oil"))
    assert wiki.page("Notes") == "See [[About_me|Zephyr_Fan]].\n"

    wiki.rig.command("move", "About me", "two litres", "--to", "Omar")
    assert "two litres of water.[^" in wiki.page("Omar") and "litres" not in wiki.page("About_me")
    assert (
        "Give words" in wiki.rig.command("move", "About me", "user", "--to=Omar", status=1).stderr
    )


def test_a_conversation_marked_as_fiction_says_nothing_about_the_user(wiki):
    sold = chat("Story", 4, "I sold the Brannock Kettle to a troll. I own a Crimson Galleon.")
    wiki.run(KETTLE, sold)
    ship = wiki.vault / "articles" / "Crimson_Galleon.md"
    ship.write_text(ship.read_text().replace("user owns a", "user draws a"))

    marked = wiki.rig.report("mark", "Story", "--fiction")

    kettle = wiki.page("Brannock_Kettle")
    assert len(marked["withdrawn"]) == 2 and "troll" not in kettle and "History" not in kettle
    assert "draws a **Crimson Galleon**.\n" in ship.read_text() and "conv:" not in ship.read_text()
    assert [draft["reason"] for draft in wiki.rig.report("review")["drafts"]] == ["fiction"] * 2
    wiki.rig.command("redo", "--all")
    wiki.run()
    assert "troll" not in wiki.page("Brannock_Kettle")

    wiki.rig.command("mark", "Story", "--mine")
    wiki.run()
    assert "troll" in wiki.page("Brannock_Kettle")
