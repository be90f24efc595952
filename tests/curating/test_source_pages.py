"""The names of the pages in `sources/`, and what the owner has put on them."""

import re

import pytest

from tests.tasks.chats import chat
from wikiwright.vault.markdown.source_links import conversation_of, source_stem

KETTLE = "I own a Brannock. The Brannock leaks oil."
LAMP = "I own a Copper Lamp. The Copper Lamp is tall."


def sources(desk):
    return sorted(path.stem for path in (desk.root / "sources").glob("*.md"))


def only_source(desk):
    [path] = (desk.root / "sources").glob("*.md")
    return path, conversation_of(path.stem)


def history(desk):
    return desk.git("-c", "core.quotepath=off", "log", "--all", "--patch", "--no-renames")


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Sour espresso", "Sour_espresso"),
        ("../a/b: [[c]] #d ^e | f?.md", "a_b_c_d_e_f_md"),
        ("हिन्दी में", "हिन्दी_में"),
        ("😀 \x00", "Untitled"),
        ("한" * 300, "한" * 6),
    ],
)
def test_a_name_is_safe_whatever_the_title(title, shown):
    stem = source_stem("6afb77256b93", "2026-01-12", title)

    assert stem == f"2026-01-12_{shown}.6afb77256b93" and conversation_of(stem) == "6afb77256b93"


def test_two_chats_of_one_day_and_title_each_have_a_page_that_footnotes_lead_to(desk, run):
    desk.read(chat("Help me", 3, KETTLE), chat("Help me", 3, LAMP) | {"id": "other"})

    assert [stem[:19] for stem in sources(desk)] == ["2026-03-10_Help_me."] * 2
    id, stem = re.search(r"`conv:(\w+)`.*sources/(.*)\|Help me]]", desk.page("Brannock")).groups()
    assert "leaks oil" in (desk.root / "sources" / f"{stem}.md").read_text()
    assert "(cited)" in run("read", f"conv:{id}")


def test_a_renamed_chat_takes_the_owners_text_and_links_along(desk, run, exported):
    desk.read(chat("Divorce", 3, KETTLE))
    old, id = only_source(desk)
    old.write_text(old.read_text() + "\nI remember this one.\n")
    links = "[[sources/{0}]], [[{0}#Passages|that]] and [it](../sources/{0}.md)"
    code = f"\n\n`[[sources/{id}]]` ![[2026-03-10_photo.png]]\n"
    notes = [desk.path("Diary"), desk.root / "Daily.md"]
    for note in notes:
        note.write_text(f"See {links.format(old.stem)}.{code}")
    desk.replace("Brannock", "## References", f"Also {links.format(old.stem)}.\n\n## References")
    assert "2026-03-10_Divorce" not in exported() + run("context", "Diary see", "--json")

    desk.read(chat("Divorce", 3, KETTLE) | {"title": "Lathe", "updated_at": "2026-04-01T00:00:00Z"})

    new, _ = only_source(desk)
    assert new.stem == f"2026-03-10_Lathe.{id}" and "I remember this one." in new.read_text()
    assert {note.read_text() for note in notes} == {f"See {links.format(new.stem)}.{code}"}
    assert links.format(new.stem) in desk.page("Brannock")
    assert "Divorce" not in desk.everything() + exported()


def test_a_secret_in_a_title_is_in_no_name(desk):
    state = desk.model.rules["state"]
    desk.model.rules["state"] = lambda q: "secret: elk-88-fig" if "elk" in q else state(q)

    desk.read(chat("Gate elk-88-fig", 3, "My code is elk-88-fig. Can Fenwick reset?", "Hold star."))

    assert "_Gate" in sources(desk)[0] and "elk" not in desk.everything() + history(desk)


def test_a_forgotten_chats_title_leaves_no_name_or_link_behind(desk, run):
    desk.read(chat("Divorce", 3, KETTLE), chat("Lamp", 4, LAMP))
    stem = sources(desk)[0]
    desk.replace("Copper_Lamp", "## References", f"See [[{stem}]].\n\n## References")
    (desk.root / "Daily.md").write_text(f"[[sources/{stem}]]")

    run("forget", "Divorce", "--yes")

    assert len(sources(desk)) == 1 and "Divorce" not in desk.everything() + history(desk)


def test_a_forgotten_thing_leaves_the_name_of_a_chat_that_stays(desk, run):
    desk.read(chat("Oiling a Brannock", 3, KETTLE, "Good.", LAMP))

    run("forget", "Brannock", "--yes")

    assert sources(desk)[0].startswith("2026-03-10_title_forgotten.")
    assert "Brannock" not in desk.everything() + history(desk)


def test_a_mark_and_a_note_outlast_a_redo_but_not_forgetting(desk, run, exported):
    desk.read(chat("Lathe", 3, KETTLE))
    path, _ = only_source(desk)
    text = path.read_text().replace("---\n", "---\nprivate: true\n", 1) + "\nMine.\n"
    path.write_text(text)

    run("redo", "Lathe")

    assert "Mine." in desk.git("show", "HEAD") and "leaks" not in desk.everything()
    desk.read()
    assert path.read_text() == text and "leaks" not in exported()

    run("redo", "Lathe")
    run("forget", "Lathe", "--yes")

    assert sources(desk) == [] and "Mine." not in history(desk)
