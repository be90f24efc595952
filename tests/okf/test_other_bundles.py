"""Bundles from other producers, sound and unsound."""

import json
import os

import pytest

from tests.okf.files import body, keys, read, write
from tests.okf.sample import BUNDLE
from tests.vault.builders import Wiki, add, edit
from wikiwright.ledger.knowledge.entities import entity_named
from wikiwright.vault.why import find_record

OVEN = "Deck_oven_-_bay_2"


@pytest.fixture
def bundle(tmp_path):
    return write(tmp_path / "bundle", BUNDLE)


def test_a_bundle_becomes_pages_in_the_vaults_format(bundle, load, command, pool, tmp_path):
    load(bundle, tmp_path / "new")

    new = Wiki(tmp_path / "new")
    page = new.page(OVEN)
    assert new.stems() == [OVEN, "Rye_loaf"] and command("check", "--json")["ok"]
    assert list(keys(new.path(OVEN))) == ["type", "kind", "status", "tags", "title"]
    assert "# Deck oven - bay 2\n\n## Use\n\nIt bakes [[Rye_loaf#Steps|rye]] and [buns](" in page
    assert "### Limits\n\n```sh\n# not a heading, nor [a link](../breads/rye-loaf.md)" in page
    assert "Deck oven" in command("query", "tags=bakery")
    with pool.connection() as conn:
        assert entity_named(conn, "Deck oven: bay 2") == find_record(new.root, OVEN).entity


def test_it_exports_again_with_its_keys_intact(bundle, load, save, tmp_path):
    load(bundle, tmp_path / "new")

    again = save(tmp_path / "new", tmp_path / "again")

    assert keys(again / "ovens/deck.md") == keys(bundle / "ovens/deck.md")
    rooted = body(bundle / "ovens/deck.md").replace(
        "../breads/rye-loaf.md#", "/breads/rye-loaf.md#"
    )
    assert body(again / "ovens/deck.md") == rooted
    assert keys(again / "breads/rye-loaf.md") == keys(bundle / "breads/rye-loaf.md") | {
        "sources": [{"resource": "https://example.org/rye"}]
    }
    assert all(read(again)[path] == read(bundle)[path] for path in ("log.md", "checks/heat.py"))
    assert len(load(again, tmp_path / "new")["unchanged"]) == 2


def test_a_page_that_a_chat_has_touched_keeps_both_kinds_of_source(bundle, load, save, tmp_path):
    load(bundle, tmp_path / "new")
    new = Wiki(tmp_path / "new")
    new.land(edit("Oven", add("a", "It is hot."), entity=find_record(new.root, OVEN).entity))

    again = save(new.root, tmp_path / "again")
    load(again, tmp_path / "third")

    exported, original = keys(again / "ovens/deck.md"), keys(bundle / "ovens/deck.md")
    assert [source["id"] for source in exported["sources"]] == ["manual", "conv-c1"]
    assert exported["house_rules"] == original["house_rules"]
    assert exported["generated"]["by"].startswith("wikiwright/")
    pages = (wiki.page(OVEN).split() for wiki in (new, Wiki(tmp_path / "third")))
    assert sorted(next(pages)) == sorted(next(pages))


def test_a_new_version_updates_only_pages_that_are_as_imported(bundle, load, tmp_path):
    load(bundle, tmp_path / "new")
    new = Wiki(tmp_path / "new")
    assert len(load(write(tmp_path / "copy", BUNDLE), new.root)["unchanged"]) == 2
    new.replace("Rye_loaf", "Bake it", "Slowly bake it")
    write(bundle, {path: text.replace("ake", "ake!") for path, text in BUNDLE.items()})

    report = load(bundle, new.root)

    assert list(report["updated"]) == ["ovens/deck.md"] and "bake!s" in new.page(OVEN)
    assert list(report["skipped"]) == ["breads/rye-loaf.md"] and "Slowly" in new.page("Rye_loaf")


def test_the_owners_page_of_the_same_name_is_left_alone(bundle, load, command, tmp_path):
    vault = write(tmp_path / "new", {"articles/Rye_loaf.md": "My own recipe."})

    load(bundle, vault)
    load(bundle, vault)

    new = Wiki(vault)
    assert new.stems() == [OVEN, "Rye_loaf", "Rye_loaf_(2)"]
    assert new.page("Rye_loaf") == "My own recipe." and "[[Rye_loaf_(2)#Steps" in new.page(OVEN)
    assert "My own recipe" in command("read", "rye loaf")
    command("merge", "Rye loaf (2)", "Rye loaf")
    assert len(load(bundle, vault)["unchanged"]) == 2 and new.stems() == [OVEN, "Rye_loaf"]


def test_deleted_and_forgotten_pages_stay_away(bundle, load, command, tmp_path):
    load(bundle, tmp_path / "new")
    new = Wiki(tmp_path / "new")
    new.path(OVEN).unlink()
    command("forget", "Rye loaf", "--yes")
    write(bundle, {"gossip.md": "---\ntype: Note\n---\nThe rye loaf burnt.\n"})

    assert len(load(bundle, new.root)["skipped"]) == 3 and new.stems() == []


def test_each_bad_file_gets_its_own_error_and_harms_nothing(bundle, load, command, tmp_path):
    secret = write(tmp_path / "private", {"key.md": "---\ntype: Key\n---\nhunter2"})
    bomb = "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9 if n else 'x'}]\n" for n in range(12))
    bad = {
        "yaml.md": ("type: Note\ntitle: [unclosed\n", "", "not valid YAML (line 4)"),
        "code.md": ("type: !!python/object/apply:os.getcwd []\n", "", "not valid YAML"),
        "bomb.md": (f"type: Note\n{bomb}", "", "too large"),
        "deep.md": (f"type: Note\nx: {'[' * 200}{']' * 200}\n", "", "too deeply"),
        "untyped.md": ("title: Note\n", "", "no `type`"),
        "link.md": ("type: Note\n", "[key](%2E%2E/private/key.md)", "leads outside"),
        "a/field.md": ("type: Note\ncomputation: /../private/key.md\n", "", "leads outside"),
        "a/source.md": ("type: Note\nsources: [{resource: ../../key.md}]\n", "", "leads outside"),
        "fence.md": ("type: Note\n", "```\nnever closed", "never closed"),
    }
    write(bundle, {path: f"---\n{front}---\n{text}" for path, (front, text, _) in bad.items()})
    write(bundle, {"bare.md": "No keys.", "latin.md": b"---\ntype: caf\xe9\n---\n"})
    write(bundle, {"title.md": "---\ntype: Note\ntitle: ../../private/key\n---\n"})
    (bundle / "file.md").symlink_to(secret / "key.md")
    (bundle / "folder").symlink_to(secret)
    os.mkfifo(bundle / "pipe.md")
    reasons = {path: reason for path, (_, _, reason) in bad.items()}
    reasons |= {"bare.md": "no front matter", "latin.md": "UTF-8", "pipe.md": "ordinary file"}
    reasons |= {"file.md": "symbolic link", "folder": "symbolic link"}

    errors = load(bundle, tmp_path / "new", status=1)["errors"]

    new = Wiki(tmp_path / "new")
    assert errors.keys() == reasons.keys()
    for path, reason in reasons.items():
        assert reason in errors[path]
    assert new.stems() == [OVEN, "Rye_loaf", "private-key"] and "hunter2" not in new.everything()
    assert read(secret) == {"key.md": b"---\ntype: Key\n---\nhunter2"}
    assert command("check", "--json")["ok"]


def test_a_record_that_names_a_path_is_refused(wiki, save, load, tmp_path):
    folder = save(wiki.root, tmp_path / "bundle") / "articles"
    damage = {
        "Ada": ('"stem": "Ada"', '"stem": "../../Ada"'),
        "Osk_Filter": ('"id": "c2"', '"id": "../../c2"'),
        "Index_": ('"version": 1', '"version": 2'),
        "Old mug": ('"title": "Old mug"', f'"title": {json.dumps(chr(0))}'),
    }
    for stem, (old, new) in damage.items():
        path = folder / f"{stem}.wikiwright.json"
        path.write_text(path.read_text().replace(old, new))

    report = load(folder.parent, tmp_path / "new", status=1)

    assert sorted(report["errors"]) == sorted(f"articles/{stem}.md" for stem in damage)
    assert list(report["added"]) == ["articles/Kettle.md"] and not list(tmp_path.glob("*.md"))


def test_what_is_no_bundle_is_refused_before_a_vault_is_made(command, tmp_path):
    write(tmp_path, {"bundle.zip": "PK", "photos/a.jpg": ""})

    for name, advice in (("bundle.zip", "Unpack"), ("photos", "no Markdown")):
        assert advice in command(
            "import", "okf", tmp_path / name, "--vault", tmp_path / "v", status=1
        )
    assert not (tmp_path / "v").exists()
