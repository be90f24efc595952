"""The vault's history moves, or its files are put back, and the ledger follows."""

import os
import re
import shutil

import pytest

from tests.accidents.conftest import KETTLE

pytestmark = pytest.mark.slow

SECOND = ("b", "The Brannock Kettle is blue.", "I own a Fenwick Toaster.")
BOTH = sorted([KETTLE, "The Brannock Kettle is blue.", "The user owns a Fenwick Toaster."])


@pytest.fixture
def go_back(request, site, tmp_path):
    before, copy = site.head().strip(), shutil.copytree(site.root, tmp_path / "copy")

    def put_back(*left_out):
        for path in site.root.iterdir():
            if path.name not in left_out:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(
            copy, site.root, ignore=shutil.ignore_patterns(*left_out), dirs_exist_ok=True
        )

    return {
        "reset": lambda: site.git("reset", "--hard", before),
        "branch": lambda: site.git("switch", "-c", "other", before),
        "older copy": put_back,
        "older files": lambda: put_back(".git"),
    }[request.param]


every_way_back = pytest.mark.parametrize(
    "go_back", ["reset", "branch", "older copy", "older files"], indirect=True
)


@every_way_back
def test_lost_facts_are_written_again(site, go_back):
    site.chat(*SECOND)
    go_back()
    assert site.facts() == [KETTLE]

    assert site.chat(*SECOND).unchanged == 1

    assert site.facts() == BOTH
    assert "lacked 2 of its facts" in site.notices()
    site.assert_sound()


@every_way_back
def test_what_was_forgotten_does_not_come_back(site, go_back):
    site.chat(*SECOND)
    site.command("forget", "Brannock Kettle", "--keep-history", "--yes")
    go_back()

    site.run()

    assert site.facts() == ["The user owns a Fenwick Toaster."]
    assert "Brannock" not in site.everything() + site.ledger_text()


def test_a_revert_and_a_deleted_sentence_stand_even_after_a_later_reset(site):
    first = site.head().strip()
    site.chat("b", "The Brannock Kettle is blue.")
    site.git("revert", "--no-edit", f"{first}..HEAD")
    site.chat("c", "The Brannock Kettle is loud.")
    page = site.path("Brannock_Kettle")
    page.write_text(re.sub(r"The \S*Brannock Kettle\S* is loud\.\[\^\d\]", "", page.read_text()))
    site.run()
    assert not site.notices()
    before = site.head().strip()
    site.chat("d", "The Brannock Kettle is new.")

    site.git("reset", "--hard", before)
    site.chat("b", "The Brannock Kettle is blue.")

    assert site.facts() == ["The Brannock Kettle is new.", KETTLE]


def test_a_correction_and_a_clones_facts_outlast_a_reset(site, sites):
    before = site.head().strip()
    site.chat(*SECOND)
    clone = sites.new(clone_of=site)
    clone.command("correct", "Brannock Kettle", "blue", "The Brannock Kettle is red.")

    clone.git("reset", "--hard", before)
    clone.run()

    assert clone.facts() == sorted([*BOTH, "The Brannock Kettle is red."])
    assert "is blue" in clone.page("Brannock_Kettle").partition("## History")[2]


@pytest.mark.parametrize("what", ["Chat a", "Brannock Kettle"])
def test_a_clones_forget_list_holds_from_its_first_command(site, sites, what):
    site.command("forget", what, "--yes")
    root = site.root.with_name("clone")
    site.git("clone", "--quiet", ".", str(root))
    site.root, site.url = root, sites.database()

    report = site.command("enqueue", site.export("a", "I own a Brannock Kettle."), "--json")
    clone = type(site)(root, site.url, sites)
    clone.run()

    assert report["forgotten"] == (what == "Chat a")
    assert "Brannock" not in clone.everything()


@pytest.mark.parametrize("content", [b"", b"\n", b"\0" * 64])
def test_an_emptied_article_is_left_alone_until_it_is_restored(site, content):
    site.path("Brannock_Kettle").write_bytes(content)

    site.chat("b", "The Brannock Kettle is blue.")

    assert site.path("Brannock_Kettle").read_bytes() == content
    assert "`git restore articles/Brannock_Kettle.md`" in site.notices()
    assert "it is empty" in site.command("check", status=1)
    site.git("restore", "articles/Brannock_Kettle.md")
    site.run()
    assert site.facts() == ["The Brannock Kettle is blue.", KETTLE]
    assert not site.notices()


@pytest.mark.parametrize(
    "ending",
    [
        " (conflicted copy 2026-06-01)",
        " (Kim's conflicted copy 2026-06-01)",
        ".sync-conflict-20260601-101500-ABCDEFG",
        " 2",
        " (1)",
        "-KIMS-MAC",
    ],
)
def test_a_sync_tools_copy_is_reported_and_never_an_article(site, ending):
    copy = shutil.copy(site.path("Brannock_Kettle"), site.path(f"Brannock_Kettle{ending}"))
    for record in list((site.root / ".wikiwright" / "articles").glob("*/*.json")):
        shutil.copy(record, record.with_stem(record.stem + ending))

    site.chat("b", "The Brannock Kettle is blue.")

    assert site.facts() == ["The Brannock Kettle is blue.", KETTLE]
    assert "a sync tool's copy of `Brannock_Kettle.md`" in site.notices()
    assert ending not in site.git("ls-files")
    assert len(site.command("search", "kettle", "--json")["articles"]) == 1
    assert str(copy) in site.command("forget", "Brannock Kettle", "--yes", "--json")["remains"]


def test_an_edit_is_landed_only_once_its_files_are_on_disk(site, monkeypatch):
    synced, fsync = [], os.fsync

    def record(descriptor):
        if not site.conn.execute("SELECT FROM edits WHERE state = 'pending'").rowcount:
            return
        synced.append(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", record)
    site.chat("b", "The Brannock Kettle is blue.")

    changed = [site.root / path for path in site.git("show", "--name-only", "--format=").split()]
    assert len(changed) >= 3
    assert {p.stat().st_ino for path in changed for p in (path, path.parent)} <= set(synced)
    assert "committed" in site.writer.repository.run("config", "core.fsync")
