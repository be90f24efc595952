"""The committer, with real git and Postgres: its mirrors, and what it promises under faults."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from tests.vault.builders import Wiki, add, column, drain, edit, enqueue, month
from wikiwright.settings import Settings
from wikiwright.vault.audit import audit
from wikiwright.vault.errors import VaultBusyError
from wikiwright.vault.git.repository import Repository
from wikiwright.vault.record.edits import Describe, Retitle, Supersede
from wikiwright.vault.write.operations import apply
from wikiwright.workers.committer.loop import run_committer

FIRST = edit("Kettle", add("a", "It is blue."))
LATER = [
    edit("Kettle", add("b", "It pours Tea.", chat="c2", when=2)),
    edit("Tea", add("c", "It is green.", chat="c2", when=2)),
    edit("Kettle", Retitle(title="Blue Kettle")),
]


@pytest.fixture
def undisturbed(tmp_path):
    wiki = Wiki(tmp_path / "undisturbed")
    wiki.land(FIRST)
    wiki.land(*LATER)
    return {stem: wiki.page(stem) for stem in wiki.stems()}


def assert_whole(wiki, pages):
    assert {stem: wiki.page(stem) for stem in wiki.stems()} == pages
    assert audit(wiki.root).findings == []
    assert wiki.git("status", "--porcelain") == ""
    assert wiki.git("log", "--format=%B").count(f"\nEdit: {LATER[0].id}") == 1
    wiki.git("fsck", "--strict")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def running(wiki, database_url):
    stop, settings = threading.Event(), Settings(vault=wiki.root, database_url=database_url)
    thread = threading.Thread(target=run_committer, args=(settings, stop))
    thread.start()
    try:
        yield thread
    finally:
        stop.set()
        thread.join()


def all_landed(conn):
    return set(column(conn, "SELECT state FROM edits")) == {"landed"}


def test_the_vault_is_mirrored_for_the_workers(wiki, conn):
    second = edit(
        "Kettle",
        Describe(aliases=("Boiler",)),
        add("b", "It is red.", "Looks", when=2),
        add("c", "It is red.", "Looks", when=3, chat="c3"),
        Supersede(claim="a", by="b", until=month(2)),
    )
    enqueue(conn, FIRST, second)
    drain(wiki.root, conn)

    assert column(conn, "SELECT id FROM claims WHERE entity_id = 'Kettle' ORDER BY id") == [*"abc"]
    assert column(conn, "SELECT created_article FROM edits ORDER BY seq") == [True, False]
    assert column(conn, "SELECT stem FROM entities") == ["Kettle"]
    assert column(conn, "SELECT key FROM entity_names ORDER BY key") == ["boiler", "kettle"]


def test_a_changed_policy_page_gets_a_new_version(wiki, conn):
    drain(wiki.root, conn)
    (wiki.root / "Meta" / "Chunking.md").write_text("New rules")
    drain(wiki.root, conn)

    changed = conn.execute("SELECT name, text, version FROM meta_pages WHERE version > 1")
    assert changed.fetchall() == [("Chunking", "New rules", 2)]


def test_the_owners_pages_renames_and_aliases_change_routing(wiki, conn):
    enqueue(conn, FIRST, edit("Kettle", Describe(aliases=("Boiler",))))
    conn.execute("INSERT INTO entities (id, name) VALUES ('held', 'mug')")
    conn.execute("INSERT INTO entity_names (key, entity_id, name) VALUES ('mug', 'held', 'mug')")
    drain(wiki.root, conn)
    wiki.replace("Kettle", "  - Boiler", "  - Old Faithful")
    wiki.path("Kettle").rename(wiki.path("Blue_Kettle"))
    wiki.path("Mug").write_text("Mine.\n")

    drain(wiki.root, conn)

    routes = conn.execute("SELECT key, stem FROM entity_names JOIN entities ON id = entity_id")
    assert dict(routes.fetchall()) == {
        **dict.fromkeys(["kettle", "bluekettle", "oldfaithful"], "Blue_Kettle"),
        "mug": "Mug",
    }


def test_edits_to_a_broken_page_land_by_themselves_once_it_is_mended(wiki, conn):
    wiki.land(FIRST)
    wiki.replace("Kettle", "type: thing", "type: [")
    enqueue(conn, LATER[0])
    drain(wiki.root, conn)
    assert column(conn, "SELECT reason FROM edits") == [
        "page left alone: its front matter is not valid YAML (line 4)"
    ]

    wiki.replace("Kettle", "type: [", "type: pot")
    drain(wiki.root, conn)
    assert all_landed(conn) and "It pours" in wiki.page("Kettle")


def test_a_malformed_edit_is_refused_alone(wiki, conn):
    enqueue(conn, FIRST, LATER[1])
    conn.execute("UPDATE edits SET body = '[1]' WHERE id = %s", (FIRST.id,))
    drain(wiki.root, conn)

    assert column(conn, "SELECT state FROM edits ORDER BY seq") == ["refused", "landed"]


@pytest.mark.parametrize(
    "point",
    [
        ("Journal", "land"),
        ("Repository", "advance"),
        ("Journal", "_finish"),
        ("Repository", "stage"),
        ("queue", "mark_landed"),
    ],
    ids="-".join,
)
def test_a_killed_committer_lands_each_edit_once(wiki, conn, database_url, undisturbed, point):
    enqueue(conn, FIRST)
    drain(wiki.root, conn)
    enqueue(conn, *LATER)
    command = [sys.executable, "-m", "tests.vault.dying_committer", wiki.root, database_url, *point]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL

    drain(wiki.root, conn)

    assert_whole(wiki, undisturbed)
    assert all_landed(conn)
    assert column(conn, "SELECT id FROM claims ORDER BY id") == ["a", "b", "c"]
    assert column(conn, "SELECT count(*) FROM edits WHERE created_article") == [2]


@contextmanager
def disk_full_at(monkeypatch, failing_step):
    """Fails the nth flush, rename or git command, and everything after it."""
    steps = count()

    def guarded(original):
        def call(*arguments, **options):
            if next(steps) >= failing_step:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return original(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for holder, name in ((os, "fsync"), (Path, "replace"), (Repository, "run")):
            patch.setattr(holder, name, guarded(getattr(holder, name)))
        yield


def test_a_full_disk_at_any_step_loses_nothing(tmp_path, monkeypatch, undisturbed):
    Wiki(tmp_path / "start").land(FIRST)
    for step in count():
        wiki = Wiki(Path(shutil.copytree(tmp_path / "start", tmp_path / str(step))))
        try:
            with disk_full_at(monkeypatch, step):
                wiki.land(*LATER)
            break
        except OSError:
            wiki.writer.catch_up()
        wiki.look()
        wiki.land(*LATER)
        assert_whole(wiki, undisturbed)
    assert step > 10


def test_an_edit_by_the_owner_during_a_crash_costs_neither_side_a_sentence(wiki, monkeypatch):
    wiki.land(FIRST)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("wikiwright.vault.write.journal.Journal._finish", lambda *_: 1 / 0)
        wiki.land(LATER[0])
    wiki.replace("Kettle", "# Kettle\n", "# Kettle\n\nMy words.\n")

    Wiki(wiki.root).look()

    assert "My words.\n\nIt is blue.[^1] It pours Tea.[^2]" in wiki.page("Kettle")
    assert wiki.git("status", "--porcelain") == ""


def test_a_page_saved_during_a_patch_is_not_overwritten(wiki):
    wiki.land(FIRST)
    with pytest.raises(VaultBusyError), wiki.writer.changing() as change:
        apply(change, "Kettle", LATER[:1])
        change.write()
        wiki.replace("Kettle", "# Kettle\n", "# Kettle\n\nMy words.\n")
        wiki.writer.commit(change, "Update")

    wiki.writer.catch_up()
    wiki.land(LATER[0])
    assert "My words.\n\nIt is blue.[^1] It pours Tea.[^2]" in wiki.page("Kettle")


def test_a_stale_index_lock_is_cleared(wiki, conn, database_url, undisturbed):
    wiki.land(FIRST)
    (wiki.root / ".git" / "index.lock").touch()
    enqueue(conn, *LATER)

    with running(wiki, database_url):
        until(lambda: all_landed(conn))

    assert_whole(wiki, undisturbed)


def test_a_lock_is_respected_while_a_git_command_is_alive(wiki):
    lock = wiki.root / ".git" / "index.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    command = ["git", "cat-file", "--batch"]
    with (
        subprocess.Popen(command, cwd=wiki.root, stdin=subprocess.PIPE),
        pytest.raises(VaultBusyError),
    ):
        wiki.land(FIRST)

    assert lock.exists() and wiki.stems() == []


def test_a_second_committer_waits_and_then_takes_over(wiki, conn, database_url, undisturbed):
    listeners = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    first = running(wiki, database_url)
    first.__enter__()
    enqueue(conn, FIRST)
    until(lambda: all_landed(conn))
    connections = column(conn, listeners)
    with running(wiki, database_url):
        enqueue(conn, LATER[0])
        until(lambda: all_landed(conn))
        assert column(conn, listeners) == connections
        first.__exit__(None, None, None)
        enqueue(conn, *LATER[1:])
        until(lambda: all_landed(conn))

    assert_whole(wiki, undisturbed)


def test_the_committer_outlives_its_connection(wiki, conn, database_url):
    with running(wiki, database_url):
        until(lambda: column(conn, "SELECT name FROM meta_pages"))
        conn.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        enqueue(conn, FIRST)
        until(lambda: all_landed(conn))

    assert wiki.stems() == ["Kettle"]


def test_the_owners_own_commits_are_followed(wiki, conn):
    enqueue(conn, FIRST)
    committer = drain(wiki.root, conn)
    enqueue(conn, LATER[1])
    committer.step()
    wiki.git("revert", "--no-edit", "HEAD")

    committer.catch_up()

    assert column(conn, "SELECT stem FROM entities ORDER BY id") == ["Kettle", None]
    assert column(conn, "SELECT id FROM claims") == ["a"]


def test_odd_properties_of_the_owners_do_not_stop_the_mirror(wiki, conn):
    wiki.land(FIRST)
    endless = "".join(map(str, range(5000)))
    wiki.replace("Kettle", "type: thing", f'type: "a\\0b"\naliases: [1984, null, x{endless}]')
    enqueue(conn, LATER[0])

    drain(wiki.root, conn)

    assert all_landed(conn)
    assert column(conn, "SELECT key FROM entity_names ORDER BY key") == ["1984", "kettle"]
