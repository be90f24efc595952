"""What a release stored opens whole, and what it offered is still there. `record.py` made these."""

import subprocess
from pathlib import Path

import pytest

from tests.released import interface
from tests.workers.rig import Rig
from wikiwright.errors import WikiwrightError
from wikiwright.inference.loading import DEFAULT_MODEL
from wikiwright.ledger.database import connect
from wikiwright.settings import load_settings
from wikiwright.workers.processes.compatibility import check_compatible

pytestmark = pytest.mark.slow

QWEN = "mlx-community/Qwen3-4B-Instruct-2507-4bit"
# The changelog names each.
WITHDRAWN = {
    *(f"wikiwright eval --step {prompt}" for prompt in ("learn", "lookup", "topic")),
    *(f"wikiwright fold {flag}" for flag in ("--engine", "--engine-url", "--model")),
    "wikiwright reshape",
    *(f"wikiwright reshape {flag}" for flag in ("--engine", "--engine-url", "--model", "--vault")),
    *(f"wikiwright reshape {flag}" for flag in ("--diff", "--dry-run", "--json", "--yes", "-y")),
}
RELEASES = [Path(__file__).parent / name for name in ("084b28c", "ec9c54b")]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def rig(release, home, tmp_path, database_url, redis_url):
    urls = {"database_url": database_url, "redis_url": redis_url}
    with Rig(
        tmp_path, engine="tests.tasks.models:ScriptedModel", home=home, lease_seconds=30, **urls
    ) as rig:
        subprocess.run(["git", "clone", "-q", release / "vault.bundle", rig.vault], check=True)
        (home / "config.toml").write_text(
            (release / "config.toml").read_text().replace("VAULT", str(rig.vault))
        )
        with connect(database_url) as conn:
            conn.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            conn.execute((release / "ledger.sql").read_bytes())
        yield rig


def test_its_vault_ledger_and_settings_open_and_its_work_is_finished(rig, release):
    before = {text for *_, text in rig.claims()}

    report = rig.report("run", release / "chats.jsonl", vault=None)

    assert (load_settings().me, load_settings().max_attempts) == (["Kim"], 2)
    chats = len((release / "chats.jsonl").read_text().splitlines())
    assert (report["import"]["unchanged"], report["import"]["forgotten"]) == (chats - 1, 1)
    assert before and {text for *_, text in rig.claims()} > before and not report["notices"]
    pages = {path.stem: path.read_text() for path in (rig.vault / "articles").iterdir()}
    assert "is green" in pages["Cedar_Canoe"]
    assert "is sky blue" in pages["Brannock_Kettle"] and "A gift." in pages["Brannock_Kettle"]
    assert pages["Mine"] == "Not yet taken in: [[Brannock_Kettle]].\n"
    assert "Garnet" not in "".join(pages.values())
    assert "Copper Lamp from 1921" in rig.command("review").stdout
    rig.audit()


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name, indirect=True)
def test_its_entries_marks_and_half_read_chats_survive(rig, release):
    rig.command("run", release / "chats.jsonl", vault=None)

    pages = "".join(path.read_text() for path in (rig.vault / "articles").iterdir())
    (entry,) = rig.report("entries")
    assert (entry["by"], entry["text"]) == ("Kim", "The Fenwick Toaster has four slots.")
    assert "four slots" in pages and "Velvet Dragon" not in pages
    assert "Pewter Flask" in pages and "Walnut Clock" in pages
    rig.command("export", "okf", bundle := rig.folder / "bundle")
    exported = "".join(path.read_text() for path in bundle.rglob("*.md"))
    assert "Pewter Flask" in exported and "Walnut Clock" not in exported
    assert not rig.report("status")["jobs"]["pending"]
    rig.audit()


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name, indirect=True)
@pytest.mark.parametrize("model", [DEFAULT_MODEL, QWEN], ids=["default", "kept"])
def test_a_macs_vault_goes_on_with_either_model(rig, release, database_url, model):
    before = {text for *_, text in rig.claims()}
    with connect(database_url) as conn:
        for table in ("answers", "thresholds", "jobs"):
            conn.execute(f"UPDATE {table} SET model = %s WHERE model IS NOT NULL", [QWEN])
        conn.execute("INSERT INTO adapters VALUES ('sum', 'mine', %s, '{}', '', '')", [QWEN])

        rig.command("run", release / "chats.jsonl", vault=None, model=model)

        models = conn.execute("SELECT DISTINCT model FROM answers").fetchall()
    assert {text for *_, text in rig.claims()} > before
    assert set(models) == {(QWEN,), (model,)}
    assert [one["base_model"] for one in rig.report("adapter", "list")["adapters"]] == [QWEN]
    rig.audit()


def test_every_command_flag_key_route_and_tool_is_still_there(rig, release):
    chats = release / "chats.jsonl"

    now = {*interface.declared(), *interface.mcp_tools(rig), *interface.json_keys(rig, chats)}

    assert set((release / "interface.txt").read_text().splitlines()) - now <= WITHDRAWN


def test_a_worker_of_another_version_says_which_side_to_upgrade(rig, database_url):
    with (
        connect(database_url) as conn,
        pytest.raises(WikiwrightError, match="Upgrade wikiwright on the hub"),
    ):
        check_compatible(conn)
    rig.command("status")
    with connect(database_url) as conn, pytest.raises(WikiwrightError, match="on this machine"):
        conn.execute("INSERT INTO schema_migrations VALUES (999)")
        check_compatible(conn)
