"""What a release stored opens whole, and what it offered is still there. `record.py` made these."""

import subprocess
from pathlib import Path

import pytest

from tests.released import interface
from tests.workers.rig import Rig
from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import connect
from wikiwright.settings import load_settings
from wikiwright.workers.processes.compatibility import check_compatible

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/ledger.sql"))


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
    before = rig.claims()

    report = rig.report("run", release / "chats.jsonl", vault=None)

    assert (load_settings().me, load_settings().max_attempts) == (["Kim"], 2)
    assert (report["import"]["unchanged"], report["import"]["forgotten"]) == (4, 1)
    assert before and rig.claims() > before and not report["notices"]
    pages = {path.stem: path.read_text() for path in (rig.vault / "articles").iterdir()}
    assert "is green" in pages["Cedar_Canoe"]
    assert "is sky blue" in pages["Brannock_Kettle"] and "A gift." in pages["Brannock_Kettle"]
    assert pages["Mine"] == "Not yet taken in: [[Brannock_Kettle]].\n"
    assert "Garnet" not in "".join(pages.values())
    assert "Copper Lamp from 1921" in rig.command("review").stdout
    rig.audit()


def test_every_command_flag_key_route_and_tool_is_still_there(rig, release):
    chats = release / "chats.jsonl"

    now = {*interface.declared(), *interface.mcp_tools(rig), *interface.json_keys(rig, chats)}

    assert set((release / "interface.txt").read_text().splitlines()) - now == set()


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
