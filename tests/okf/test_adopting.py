"""A folder of Markdown becomes a vault, and loses nothing."""

import json
import subprocess

import pytest

from tests.okf.files import read, write
from tests.vault.builders import Wiki, add, drain, edit
from wikiwright.ledger.knowledge.entities import entity_named, read_entity
from wikiwright.vault.markdown.info_block import parse_info
from wikiwright.vault.record.edits import Describe, SetField
from wikiwright.vault.why import find_record

KETTLE = """\
# Brannock K200

```info
Type: appliance
aliases: K200, "Big kettle, blue"
filter: [[Osk_Filter]]
price: $80 #sale
owned: true
```

The **Brannock K200** holds two litres.[^2] It takes an [[osk_filter|Osk]].[^1]

## See also

- [[Descaling]]

## References

[^1]: `conv:5f0c2a91` (2024-05-02, chatgpt) — Limescale
[^2]: conv:b83e17c0 (2024-03-01) — A new kettle
"""
FILTER = (
    b"\xef\xbb\xbf---\r\ntags: [water]\r\nalias: Osk, Brannock K200\r\n---\r\nNotes.  \r\n\r\n\r\n"
)
WIKI = {"articles/Brannock_K200.md": KETTLE, "articles/Osk_Filter.md": FILTER, "todo.md": "Buy tea"}
NOTES = {
    "Kitchen/Brannock K200.md": "For [[People/Ada|her]]. ![](../img/k%201.png) `[[People/Ada]]`",
    "People/Ada.md": "Has [it](brannock%20k200.md).\n\n# Work\n\nA baker.\n\n# Ideas\n\nRye.\n",
    "People/Old/Ada.md": "Another one.",
    "Journal/Monday.md": "Saw [Ada](../People/Ada.md#Work).",
    "2024-05-02.md": "Rain.",
    "img/k 1.png": b"\x89PNG",
    ".obsidian/daily-notes.json": '{"folder": "Journal"}',
}


def touch(wiki, name, *operations):
    record = find_record(wiki.root, name)
    wiki.land(edit(record.title, *operations, entity=record.entity))


@pytest.fixture
def wiki(tmp_path, command):
    command("adopt", write(tmp_path / "old wiki", WIKI))
    return Wiki(tmp_path / "old wiki")


def test_adopting_changes_no_byte_and_can_be_repeated(wiki, command):
    before, head = read(wiki.root), wiki.git("rev-parse", "HEAD")

    again = command("adopt", wiki.root, "--json")

    assert (again["articles"], again["new"], list(again["left"])) == (2, 0, ["todo.md"])
    assert before["articles/Osk_Filter.md"] == FILTER and wiki.page("Brannock_K200") == KETTLE
    assert read(wiki.root) == before and wiki.git("rev-parse", "HEAD") == head
    assert command("check", "--json")["ok"]


def test_titles_and_aliases_route_at_once_and_a_title_beats_an_alias(wiki, pool):
    kettle, osk = (find_record(wiki.root, stem).entity for stem in ("Brannock_K200", "Osk_Filter"))
    with pool.connection() as conn:
        drain(wiki.root, conn)
        names = ("the brannock k200", "K200", "Big kettle, blue", "Osk filter", "Osk")

        assert [entity_named(conn, name) for name in names] == [*[kettle] * 3, osk, osk]
        assert read_entity(conn, kettle).type == "appliance"


def test_an_info_block_is_read_and_queried_as_the_infobox(wiki, command):
    shown = command("read", "K200")

    assert "price: $80 #sale" in shown and "```" not in shown and "conv:b83e17c0" in shown
    assert "Brannock K200" in command("query", "type=appliance", "filter=Osk")
    assert "Brannock K200 (filter)" in command("links", "Osk")


def test_a_touched_page_keeps_every_line_and_its_neighbours_every_byte(wiki, command):
    sold = add("s", "The user sold the K200 with its Osk Filter.", chat="5f0c2a91d7e4")
    touch(
        wiki, "K200", sold, Describe(type="tool"), SetField(field="owned", value=False, claim="s")
    )

    page = wiki.page("Brannock_K200")
    assert set(KETTLE.splitlines()) <= set(page.splitlines())
    assert page.startswith("---\ntype: appliance\nkind: thing\nowned: false\n---\n")
    assert "Osk Filter.[^3]" in page and "[^3]: `conv:5f0c2a91d7e4`" in page
    assert wiki.path("Osk_Filter").read_bytes() == FILTER
    assert "Brannock" in command("query", "owned=false") and command("check", "--json")["ok"]


def test_a_conversation_that_the_page_already_cites_can_be_read_again(wiki, command):
    touch(wiki, "K200", add("a", "It is blue.", chat="5f0c2a91"))
    touch(wiki, "K200", add("b", "It is tall.", chat="5f0c2a91"))

    assert set(KETTLE.splitlines()) <= set(wiki.page("Brannock_K200").splitlines())
    assert command("check", "--json")["ok"]


def test_patches_wait_for_a_broken_page(tmp_path, command):
    write(tmp_path, {"articles/Mug.md": "---\nmade: [\n---\nMine.\n"})
    assert "YAML" in command("adopt", tmp_path, "--json")["left_alone"]["articles/Mug.md"]
    wiki = Wiki(tmp_path)
    patch = edit("Mug", add("m", "It is chipped."), entity=find_record(tmp_path, "Mug").entity)

    assert "left alone" in wiki.writer.land([patch]).refused[patch.id]
    wiki.replace("Mug", "[", "1990")
    wiki.land(patch)
    assert "made: 1990\n---\n# Mug\n\nMine.\n\nIt is chipped." in wiki.page("Mug")


def test_notes_move_only_when_asked_and_keep_their_bytes_and_history(tmp_path, command):
    before = read(write(tmp_path, NOTES))
    git = ["git", "-C", tmp_path, "-c", "user.name=Owner", "-c", "user.email=owner@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "My notes"]):
        subprocess.run([*git, *arguments], check=True)
    assert "--yes" in command("adopt", tmp_path, status=1) and read(tmp_path) == before

    report = command("adopt", tmp_path, "--yes", "--json")

    wiki, after = Wiki(tmp_path), read(tmp_path)
    assert sorted(report["moves"].values()) == [
        "articles/Kitchen/Brannock K200.md",
        "articles/People/Ada.md",
    ]
    assert not (tmp_path / "Kitchen").exists()
    assert all(after[report["moves"].get(path, path)] == before[path] for path in before)
    assert sorted(report["left"]) == ["2024-05-02.md", "Journal/Monday.md", "People/Old/Ada.md"]
    assert report["stranded_links"] == {
        "Journal/Monday.md": ["../People/Ada.md"],
        "Kitchen/Brannock K200.md": ["../img/k 1.png"],
    }
    assert "My notes" in wiki.git("log", "--follow", "articles/People/Ada.md")
    assert wiki.git("status", "--porcelain") == "" and command("check", "--json")["ok"]
    links = command("links", "Brannock K200", "--json")
    assert [link["title"] for link in links["links"] + links["backlinks"]] == ["Ada", "Ada"]


def test_a_copy_can_be_adopted_with_its_links_mended(tmp_path, command):
    before = read(write(tmp_path / "notes", NOTES))

    command("adopt", tmp_path / "notes", "--vault", tmp_path / "new", "--mend-links")

    after = read(tmp_path / "new")
    assert read(tmp_path / "notes") == before
    assert after["Journal/Monday.md"] == b"Saw [Ada](../articles/People/Ada.md#Work)."
    assert after["articles/Kitchen/Brannock K200.md"] == (
        b"For [[People/Ada|her]]. ![](../../img/k%201.png) `[[People/Ada]]`"
    )


def card(file):
    return {"id": file, "type": "file", "file": file}


PICTURES = {
    "Boats/Dory.md": (
        "![a](pics/bow.png) ![b](oar.png) ![[bow.png|200]] ![[oar.png]] [c](Skiff.md)\n"
        "<img width=9 src='pics/bow.png'> <img src=\"https://example.org/oar.png\">\n"
        '```dataview\nLIST FROM "Boats"\n```\n'
    ),
    "Boats/Skiff.md": "Small.",
    "Boats/pics/bow.png": b"1",
    "Boats/oar.png": b"2",
    "Bows/Yew.md": "![](pics/bow.png)",
    "Bows/README.md": "Stays.",
    "Bows/pics/bow.png": b"3",
    "Plan.canvas": json.dumps(
        {"nodes": [card("Boats/Dory.md"), card("Boats/oar.png"), {"text": "[s](Boats/Skiff.md)"}]}
    ),
    ".obsidian/bookmarks.json": json.dumps(
        {"items": [{"items": [{"path": "Bows/Yew.md"}, {"path": "Boats"}]}]}
    ),
    "Boats.base": 'filters: file.inFolder("Boats")\n',
    "Bows.base": 'filters:\n  or:\n    - file.folder == "Bows"\n    - file.path.contains("ow")\n',
}


def test_every_kind_of_reference_leads_where_it_did(tmp_path, command):
    report = command("adopt", write(tmp_path, PICTURES), "--yes", "--mend-links", "--json")

    after = read(tmp_path)
    assert after["articles/Boats/Dory.md"].decode() == (
        "![a](../../Boats/pics/bow.png) ![b](../../Boats/oar.png) ![[Boats/pics/bow.png|200]] "
        "![[oar.png]] [c](Skiff.md)\n"
        '<img width=9 src="../../Boats/pics/bow.png"> <img src="https://example.org/oar.png">\n'
        '```dataview\nLIST FROM "articles/Boats"\n```\n'
    )
    assert after["articles/Bows/Yew.md"] == b"![](../../Bows/pics/bow.png)"
    assert [n.get("file") or n["text"] for n in json.loads(after["Plan.canvas"])["nodes"]] == [
        "articles/Boats/Dory.md",
        "Boats/oar.png",
        "[s](articles/Boats/Skiff.md)",
    ]
    [group] = json.loads((tmp_path / ".obsidian/bookmarks.json").read_bytes())["items"]
    assert group["items"] == [{"path": "articles/Bows/Yew.md"}, {"path": "articles/Boats"}]
    assert after["Boats.base"] == b'filters: file.inFolder("articles/Boats")\n'
    assert after["Bows.base"].decode() == PICTURES["Bows.base"]
    assert list(report["unmendable"]) == ["Bows.base"]
    assert len(report["unmendable"]["Bows.base"]) == 2


def test_references_are_listed_and_left_unless_asked(tmp_path, command):
    shown = command("adopt", write(tmp_path, PICTURES), "--yes")

    for path in ("Boats/Dory.md", "Bows/Yew.md", "Plan.canvas", "bookmarks.json", "Bows.base"):
        assert f"{path}: " in shown
    assert read(tmp_path)["Plan.canvas"].decode() == PICTURES["Plan.canvas"]


def test_a_page_in_a_folder_is_routed_to_patched_read_and_moved(tmp_path, command, pool):
    command("adopt", write(tmp_path, {"articles/People/Ada.md": "A baker."}))
    wiki, entity = Wiki(tmp_path), find_record(tmp_path, "Ada").entity
    touch(wiki, "Ada", add("a", "Ada is tall."))
    write(tmp_path, {"articles/Old/Ada.md": "Another.", "articles/Rye.md": "By [[People/Ada]]."})
    wiki.writer.take_in_owners_edits()

    with pool.connection() as conn:
        drain(tmp_path, conn)
        assert entity_named(conn, "Ada") == entity
    assert "is tall." in wiki.page("People/Ada") and "[[Rye]]" in wiki.page("People/Ada")
    assert list(wiki.writer.left_alone) == ["Old/Ada"]

    (tmp_path / "articles/Old/Ada.md").unlink()
    (tmp_path / "articles/People").rename(tmp_path / "articles/Friends")
    wiki.writer.catch_up()
    wiki.writer.take_in_owners_edits()
    touch(wiki, "Ada", add("b", "Ada is kind."))

    assert "is tall." in wiki.page("Friends/Ada") and "is kind" in command("read", "Ada")
    assert find_record(tmp_path, "articles/Friends/Ada.md").entity == entity
    assert "People/Ada.md" not in wiki.git("ls-files")


def test_a_note_that_uses_top_headings_for_sections_keeps_them(tmp_path, command):
    command("adopt", write(tmp_path, NOTES), "--yes")
    wiki = Wiki(tmp_path)

    touch(wiki, "Ada", add("a", "Ada has a Brannock K200."))
    touch(wiki, "Ada", add("b", "Ada is tall."))

    assert set(NOTES["People/Ada.md"].splitlines()) <= set(wiki.page("People/Ada").splitlines())
    assert find_record(tmp_path, "Ada").aliases == [] and command("check", "--json")["ok"]


def test_run_refuses_a_folder_of_notes_with_the_remedy(tmp_path, command):
    before = read(write(tmp_path, NOTES))

    assert "wikiwright adopt" in command("run", "--vault", tmp_path, status=1)
    assert read(tmp_path) == before


def test_info_values_are_text():
    block = (
        "```info\nratio: 1:4\nurl: https://example.org\nfits: [[A]], [[B, C]]\nby:\n  - Ada\n```"
    )

    assert parse_info(block) == {
        "ratio": ["1:4"],
        "url": ["https://example.org"],
        "fits": ["[[A]]", "[[B, C]]"],
        "by": ["Ada"],
    }
