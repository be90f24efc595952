import os
import shutil
import subprocess
from unittest.mock import Mock

import pytest

from tests.accidents.household import command, files_holding, working_in
from tests.tasks.chats import chat
from tests.vault.builders import column, page_for_everything
from tests.workers.rig import Rig
from wikiwright.workers.committer.curation import ForgetThing

pytestmark = pytest.mark.slow

UNRELATED = "I like a biscuit with tea."


def test_a_name_that_is_an_everyday_word_takes_only_what_is_about_it(site):
    site.chat("dog", "I own a Biscuit.", "Why does Biscuit bark?")
    site.chat("tea", UNRELATED, "Biscuit tins rust in the damp.")
    messages = "SELECT id, text FROM messages"
    before = set(site.conn.execute(messages))

    preview = site.command("forget", "Biscuit", "--dry-run", "--json")
    assert set(site.conn.execute(messages)) == before
    site.command("forget", "Biscuit", "--yes")
    site.chat("later", "I have a biscuit daily.", "I like Biscuit a lot.")

    blanked = {text for _, text in before - set(site.conn.execute(messages))}
    assert blanked == set(preview["transcripts"]["sentences"])
    assert blanked == {"I own a Biscuit.", "Why does Biscuit bark?", "Good."}
    assert [fact for fact in site.facts() if "iscuit" in fact] == [
        "The user has a biscuit daily.",
        "The user likes a biscuit with tea.",
    ]


def test_a_rare_name_goes_however_it_was_typed(site):
    site.chat("b", "how do i descale a brannock kettle?")

    site.command("forget", "Brannock Kettle", "--yes")

    assert "brannock" not in site.ledger_text().lower()


def test_the_text_is_gone_from_the_home_and_what_remains_in_the_vault_is_named(tmp_path):
    with Rig(tmp_path, lease_seconds=30, wikify_minutes=0) as rig:
        page_for_everything(rig.vault)
        chat = tmp_path / "chat.txt"
        chat.write_text("User: I own a Zanzibar Harpsichord.\n\nAssistant: Good.\n")
        rig.command("run", chat)
        rig.command("search", "harpsichord")
        (rig.home / "logs" / "committer.log").write_text(
            "articles/Zanzibar_Harpsichord.md\nother\n"
        )
        (note := rig.vault / "imported" / "log.md").parent.mkdir()
        note.write_text("Added the Zanzibar Harpsichord.\n")

        def holding():
            files = (path for path in rig.home.rglob("*") if path.is_file())
            return [path for path in files if b"zanzibar" in path.read_bytes().lower()]

        assert any("pg_wal" in path.parts for path in holding())
        report = rig.report("forget", "Zanzibar Harpsichord", "--yes")

        assert holding() == []
        assert report["remains"] == [str(note)]


def every_object(site):
    listing = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.check_output(listing, cwd=site.root).decode(errors="replace")


@pytest.mark.parametrize("what", ["Fenwick Toaster", "Chat b"])
@pytest.mark.parametrize("is_later", [False, True])
def test_a_purge_takes_it_out_of_all_history_and_changes_nothing_else(site, what, is_later):
    site.chat("b", "I own a Fenwick Toaster.", "The Brannock Kettle is beside the Fenwick Toaster.")
    site.git("branch", "older")
    site.chat("c", "The Brannock Kettle is blue.")
    site.edit_policy("Notability", "named: 5", "named: 6")
    if is_later:
        assert not site.command("forget", what, "--keep-history", "--yes", "--json")["purged"]
    arguments = ["forget", "--purge-history" if is_later else what]
    assert "clone" in site.command(*arguments)
    assert "Fenwick" in every_object(site)

    site.command(*arguments, "--yes")
    site.chat("d", "The Brannock Kettle is loud.")

    assert "Fenwick" not in every_object(site)
    assert len(site.facts()) == 3 and not site.notices()
    assert site.git("status", "--porcelain") == " M Meta/Notability.md\n"
    assert "Update Brannock Kettle" in site.git("log", "older")


def test_a_purge_would_not_destroy_a_stash(site):
    site.edit_policy("Notability", "named: 5", "named: 6")
    site.git("stash")

    assert "stash" in site.command("forget", "Chat a", "--yes", status=1)
    assert site.facts()
    site.command("forget", "Chat a", "--keep-history", "--yes")
    assert not site.facts() and site.git("stash", "list")


@pytest.mark.parametrize(
    ("flags", "typed", "is_purged"),
    [
        ([], "y\ny\n", True),
        ([], "y\nn\n", False),
        (["--yes"], "", False),
        (["--yes", "--purge-history"], "", True),
    ],
)
def test_a_vault_with_a_remote_is_purged_only_if_you_say_so(
    site, monkeypatch, flags, typed, is_purged
):
    site.git("remote", "add", "origin", "../elsewhere.git")
    monkeypatch.setattr("wikiwright.cli.forget.sys", Mock(**{"stdin.isatty.return_value": True}))
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", site.url)

    shown = command("forget", "Chat a", *flags, "--vault", site.root, input=typed)

    assert not site.facts() and "remote origin" in shown
    assert ("Brannock" not in every_object(site)) == is_purged
    assert ("history still holds" not in shown) == is_purged


def test_a_purge_that_failed_is_reported_and_done_later(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", shutil.which("false"))
        assert "history still holds it" in site.command("forget", "Chat a", "--yes", status=1)
    assert "history still holds" in site.notices()

    site.restart()

    assert "Brannock" not in every_object(site) and not site.notices()


def test_a_thing_that_had_no_page_leaves_the_history_too(site):
    site.edit_policy("Notability", "owned: 1", "owned: 2")
    site.run()
    site.chat("b", "I own a Fenwick Toaster.")
    assert "Fenwick_Toaster" not in site.stems() and "Fenwick" in every_object(site)

    site.command("forget", "Chat b", "--yes")

    assert "Fenwick" not in every_object(site)


def test_what_two_chats_say_is_traced_to_the_other_chat_and_to_no_file_of_ours(wiki):
    with working_in(wiki) as site:
        site.chat("again", "I own a Zanzibar Harpsichord.")
        site.enqueue(chat("Unread", 9, "Well, i own a zanzibar harpsichord. So?", "Good."))
    assert "“Chat again” (conv:" in command("forget", "Chat b", "--vault", wiki)

    report = command("forget", "Chat b", "--yes", "--json", "--vault", wiki)

    assert sorted(other["title"] for other in report["other_chats"]) == ["Chat again", "Unread"]
    assert report["remains"] == report["pages"] == report["elsewhere"] == []


def test_your_words_on_a_page_an_export_and_a_backup_are_named(site, tmp_path):
    site.chat("b", "I own a Fenwick Toaster.")
    site.replace("Brannock_Kettle", "## References", "By the Fenwick Toaster.\n\n## References")
    site.command("export", "okf", bundle := tmp_path / "bundle")
    site.command("backup", backup := tmp_path / "backup")

    report = site.command("forget", "Fenwick Toaster", "--yes", "--json")

    assert report["pages"] == [str(site.path("Brannock_Kettle"))]
    assert report["remains"] == [str(bundle), str(backup)]


def test_the_index_of_a_path_that_the_vault_has_left_goes_too(wiki, home):
    command("search", "harpsichord", "--vault", wiki)
    assert files_holding(home / "indexes", "zanzibar")

    command("forget", "Chat b", "--yes", "--vault", wiki.rename(wiki.with_name("moved")))

    assert files_holding(home, "zanzibar") == []


def test_the_ledger_of_a_deleted_copy_is_named_and_can_be_deleted(wiki, home):
    shutil.copytree(wiki, copy := wiki.with_name("try"))
    command("search", "harpsichord", "--vault", copy)
    ledger = (copy / ".git" / "wikiwright-ledger").read_text()
    assert "still there" in command("forget", "--ledger", ledger, "--yes", status=1)
    shutil.rmtree(copy)

    assert f"--ledger {ledger}" in command("forget", "Chat b", "--yes", "--vault", wiki)
    command("forget", "--ledger", ledger, "--yes")

    assert files_holding(home, "zanzibar") == []


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a folder away.")
def test_a_purge_works_in_a_vault_that_another_account_owns(site):
    subprocess.run(["chown", "-R", "1000:1000", site.root], check=True)

    site.command("forget", "Chat a", "--yes")

    assert {path.stat().st_uid for path in site.root.rglob("*")} == {1000}
    subprocess.run(["chown", "-R", "0:0", site.root], check=True)
    assert "Brannock" not in every_object(site)


@pytest.mark.parametrize("what", ["Chat b", "Zanzibar Harpsichord"])
def test_a_second_home_stops_serving_it_at_once(wiki, home, tmp_path, what):
    with working_in(wiki) as site:
        [id] = column(site.conn, "SELECT id FROM conversations WHERE title = 'Chat b'")
    reading = ["read", f"conv:{id}", "--vault", wiki]
    assert "Zanzibar" in command(*reading)
    assert "In the transcripts" in command("search", "harpsichord", "--vault", wiki)

    elsewhere = {"WIKIWRIGHT_HOME": str(tmp_path / "other home")}
    command("forget", what, "--yes", "--vault", wiki, env=elsewhere)

    assert "Zanzibar" not in command(*reading, status=int(what == "Chat b"))
    assert files_holding(home, "zanzibar") == []
    assert "In the transcripts" in command("search", "kettle", "--vault", wiki)
    with working_in(wiki) as site:
        site.run()
        assert site.facts() == ["The user owns a Brannock Kettle."] and not site.notices()


def test_an_assistant_gets_no_later_passage_that_names_a_forgotten_thing(site):
    site.ask(ForgetThing(entity="none", names=("Zanzibar Harpsichord",)))
    site.chat("b", "How is a Zanzibar Harpsichord tuned?", "How is a sackbut tuned?")

    pack = site.command("context", "tuned", "--transcripts")

    assert "sackbut" in pack and "Zanzibar" not in pack
