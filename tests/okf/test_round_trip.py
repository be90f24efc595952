"""A vault's own export: what it holds, and what importing it gives."""

import json
import re
from urllib.parse import unquote

import pytest

from tests.okf.files import body, keys, read, write
from tests.vault.builders import Wiki, add, column, edit, month
from tests.workers.rig import Rig
from wikiwright.vault.record.edits import Describe, Reword, Split, Supersede
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.stored import read_decisions
from wikiwright.vault.why import explanations
from wikiwright.vault.wikify.series import start_series


def evidence(vault):
    return {record.stem: explanations(record) for record in read_records(vault)}


def test_an_export_conforms_and_leaves_the_vault_alone(wiki, save, tmp_path):
    before = read(wiki.root)

    bundle = save(wiki.root, tmp_path / "bundle")

    assert read(wiki.root) == before and keys(bundle / "index.md") == {"okf_version": "0.2"}
    dead = set()
    for path in bundle.rglob("*.md"):
        text = re.sub(r"`.*?`", "", path.read_text())
        assert "[[" not in text and "{{" not in text
        for target in re.findall(r"\]\(([^)#]*)", text):
            folder = bundle if target.startswith("/") else path.parent
            dead |= set() if (folder / unquote(target.lstrip("/"))).exists() else {target}
        if path.name.casefold() == "index.md":
            assert path.parent == bundle or text.startswith("# ")
        else:
            assert keys(path)["type"]
            ids = {source["id"] for source in keys(path).get("sources", ())}
            assert ids == set(re.findall(r"\[\^(conv-\w+)\]", text))
    assert dead == {"/articles/Nowhere.md"}


def test_status_and_verifiers_say_no_more_than_is_true(wiki, save, tmp_path):
    folder = save(wiki.root, tmp_path / "bundle") / "articles"
    kettle, osk, ada = (keys(folder / f"{stem}.md") for stem in ("Kettle", "Osk_Filter", "Ada"))

    assert (kettle["status"], kettle["infobox_status"]) == ("stable", "for sale")
    assert "verified" not in kettle and kettle["generated"]["at"].tzinfo
    assert osk["status"] == "stable" and osk["verified"][0]["by"].startswith("process:")
    assert ada["verified"] == [{"by": "human:sam", "at": month(4)}]
    assert not {"verified", "generated"} & keys(folder / "Old mug.md").keys()
    assert b"secret" not in b"".join(read(folder.parent).values())


@pytest.mark.parametrize("version", ["0.2", "0.1"])
def test_a_round_trip_keeps_every_statement_citation_link_and_tier(
    wiki, save, load, command, pool, tmp_path, version
):
    bundle = save(wiki.root, tmp_path / "bundle", "--okf-version", version)

    report = load(bundle, tmp_path / "new")

    new = Wiki(tmp_path / "new")
    assert len(report["added"]) == 5 and evidence(new.root) == evidence(wiki.root)
    assert all(new.page(stem) == wiki.page(stem) for stem in wiki.stems() if stem != "Old mug")
    mug = wiki.page("Old mug").replace(
        "![[mug 1.png]]", "![mug 1.png](../imported/Pictures/mug%201.png)"
    )
    assert sorted(new.page("Old mug").splitlines()) == sorted(mug.splitlines())
    assert read(new.root / "sources") == read(wiki.root / "sources")
    assert read_decisions(new.root) == read_decisions(wiki.root)
    assert command("check", "--json")["ok"] and new.git("status", "--porcelain") == ""
    with pool.connection() as conn:
        assert column(conn, "SELECT id FROM claims ORDER BY id") == list("abcdegiop")
    head = new.git("rev-parse", "HEAD")
    assert len(load(bundle, new.root)["unchanged"]) == 5 and new.git("rev-parse", "HEAD") == head


def test_what_a_deleted_sentence_superseded_is_current_there_too(wiki, save, load, tmp_path):
    wiki.replace("Kettle", "It takes an [[Osk_Filter|Osk Filter]].[^2][^3]", "")

    load(save(wiki.root, tmp_path / "bundle"), tmp_path / "new")

    page = Wiki(tmp_path / "new").page("Kettle")
    assert "It had no filter." in page and "Until" not in page and "It takes" not in page


@pytest.mark.parametrize("missing", [None, "Kettle", "Kettle_Lid"])
def test_wikifys_work_survives_also_in_part_of_a_bundle(
    wiki, save, load, command, tmp_path, missing
):
    facts = [
        "The Kettle Lid is tin.",
        "The Kettle Lid is tin and round.",
        "The Kettle Lid rattles.",
    ]
    wiki.land(
        edit("Kettle", *(add(f"l{n}", text, "Lid", position=n) for n, text in enumerate(facts)))
    )
    wiki.land(edit("Kettle", Reword(claims=("l0", "l1"), text="The Kettle Lid is round and tin.")))
    wiki.land(edit("Kettle", Split(heading="Lid", title="Kettle Lid", is_specific=True)))
    with wiki.writer.changing() as change:
        change.mark_stale(start_series(change, "appliance", 1))
        wiki.writer.commit(change, "Start a series")
    assert "Main article" in wiki.page("Kettle") and "Part of a series" in wiki.page("Kettle")
    bundle = save(wiki.root, tmp_path / "bundle")
    if missing:
        (bundle / "articles" / f"{missing}.md").unlink()

    load(bundle, tmp_path / "new")

    new = Wiki(tmp_path / "new")
    assert command("check", "--json")["ok"] and {*wiki.stems()} - {*new.stems()} <= {missing}
    for stem in () if missing else ("Kettle", "Kettle_Lid", "Appliances"):
        assert new.page(stem) == wiki.page(stem)


def test_version_one_has_a_time_stamp_and_a_list_of_citations(wiki, save, tmp_path):
    page = save(wiki.root, tmp_path / "bundle", "--okf-version", "0.1") / "articles/Osk_Filter.md"

    assert keys(page)["timestamp"] and not {"sources", "generated", "status"} & keys(page).keys()
    assert body(page).endswith("# Citations\n\n- [Chat c2](/sources/c2.md)\n")


def test_changes_made_in_the_bundle_are_taken_as_given(wiki, save, load, tmp_path):
    page = save(wiki.root, tmp_path / "bundle") / "articles" / "Osk_Filter.md"
    text = page.read_text().replace("status: stable", "status: deprecated")
    page.write_text(text.replace("## See also", "Ask [Ada](Ada.md).\n\n## See also"))

    load(tmp_path / "bundle", tmp_path / "new")

    page = Wiki(tmp_path / "new").page("Osk_Filter")
    assert "status: deprecated" in page and "lasts a month.[^1]\n\nAsk [[Ada]]." in page


def test_a_later_export_adds_its_news_and_leaves_the_owners_edits(wiki, save, load, tmp_path):
    load(save(wiki.root, tmp_path / "bundle"), tmp_path / "new")
    new = Wiki(tmp_path / "new")
    new.replace("Kettle", "Descale it in May.", "Descale it in June.")
    new.replace("Kettle", "It is up for sale.[^1]", "")
    new.path("Ada").unlink()
    sold = add("s", "The user sold the Kettle.", chat="c4", when=5)
    wiki.land(edit("Kettle", sold, Supersede(claim="a", by="s", until=month(5))))

    report = load(save(wiki.root, tmp_path / "bundle"), new.root)

    current, history = new.page("Kettle").split("## History")
    assert "sold the" in current and "June" in current and "owns the" in history
    assert "May" not in current and "for sale" not in current and "Ada" not in new.stems()
    assert list(report["updated"]) == list(report["notes"]) == ["articles/Kettle.md"]


@pytest.mark.parametrize(
    ("what", "trace"), [("Osk Filter", "lasts a month"), ("conv:c3", "Chat c3")]
)
def test_what_was_forgotten_stays_out(wiki, save, load, command, tmp_path, pool, what, trace):
    wiki.path("Old mug").unlink()
    bundle = save(wiki.root, tmp_path / "bundle")
    load(bundle, tmp_path / "new")
    command("forget", what, "--yes")
    forgotten, new = read(tmp_path / "new"), Wiki(tmp_path / "new")

    load(bundle, new.root)
    assert read(new.root) == forgotten

    # A vault that has only the hashes, so that every page arrives anew.
    other = Wiki(tmp_path / "other")
    with pool.connection() as conn:
        conn.execute("DELETE FROM claims")
    write(other.root, {".wikiwright/decisions.json": forgotten[".wikiwright/decisions.json"]})
    load(bundle, other.root)
    assert trace not in other.everything() and what not in other.everything()
    assert evidence(other.root) == evidence(new.root) and command("check", "--json")["ok"]


def test_an_export_replaces_only_an_earlier_export(wiki, save, command, tmp_path):
    bundle = write(save(wiki.root, tmp_path / "bundle"), {"LICENSE": "Mine"})
    wiki.path("Ada").unlink()

    assert "articles/Ada.md" not in read(save(wiki.root, bundle)) and "LICENSE" in read(bundle)

    for folder in (bundle, tmp_path / "papers"):
        before = read(write(folder, {"articles/Kettle.md": "My work"}))
        assert "could be lost" in command("export", "okf", folder, "--vault", wiki.root, status=1)
        assert read(folder) == before


def test_a_broken_page_is_named_and_the_rest_is_exported(wiki, command, tmp_path):
    wiki.replace("Ada", "type: thing", "type: [")

    report = command("export", "okf", tmp_path / "out", "--vault", wiki.root, "--json", status=1)

    assert list(report["errors"]) == ["articles/Ada.md"] and report["concepts"] == 4


def test_later_chats_reach_imported_and_adopted_articles(
    wiki, save, tmp_path, database_url, redis_url
):
    said = "My Brannock leaks at the spout. I like the Blue Jug."
    chat = {"id": "later", "messages": [{"role": "user", "content": said}]}
    write(tmp_path, {"chat.jsonl": json.dumps(chat)})
    engine = "tests.tasks.models:ScriptedModel"
    with Rig(
        tmp_path / "rig", engine=engine, database_url=database_url, redis_url=redis_url
    ) as rig:
        jug = "# Jug\n\n```info\naliases: Blue Jug\n```\n"
        write(rig.vault, {"articles/Jug.md": jug, "articles/Tray.md": "Oak.\r\n"})
        rig.command("import", "okf", save(wiki.root, tmp_path / "bundle"))

        rig.command("run", tmp_path / "chat.jsonl", "--no-wikify")

        new = Wiki(rig.vault)
        assert set(new.stems()) >= {*wiki.stems(), "Jug", "Tray"}
        assert not {"Brannock", "Blue_Jug"} & set(new.stems())
        assert "leaks at the spout" in new.page("Kettle") and "likes the" in new.page("Jug")
        assert jug in new.page("Jug") and new.page("Tray") == "Oak.\r\n"


def test_a_round_trip_keeps_what_wikify_made(tmp_path, save, load, command):
    wiki = Wiki(tmp_path / "tidied")
    texts = {"a": "The Osk is red.", "b": "The Osk hums.", "c": "Its lid sticks."}
    said = [add(id, text, "Lid" * (id == "c"), chat=id) for id, text in texts.items()]
    joined = Reword(claims=("a", "b"), text="The Osk is red and hums.")
    wiki.land(edit("Osk", *said, joined, Describe(type="tool")))
    wiki.land(edit("Osk", Split(heading="Lid", title="Osk (Lid)", is_specific=False)))
    with wiki.writer.changing() as change:
        change.mark_stale(start_series(change, "tool", 1))
        wiki.writer.commit(change, "Tidy")

    load(save(wiki.root, tmp_path / "bundle"), tmp_path / "copy")

    assert wiki.stems() == ["Osk", "Osk_(Lid)", "Tools"]
    for stem in wiki.stems():
        assert (tmp_path / "copy" / "articles" / f"{stem}.md").read_text() == wiki.page(stem)
    command("check", "--vault", tmp_path / "copy")
