"""The parts of an export, and the chats in their usual folders."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from tests.transcripts.samples import chatgpt, jsonl, turns, write
from wikiwright.cli.app import main
from wikiwright.settings import load_settings


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def pack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content))


@pytest.fixture
def parts(tmp_path):
    names = ["light_metadata-000.zip", "conversations-000.zip", "conversations-001.zip"]
    listed = [{"filename": name, "export_url": "https://example.invalid"} for name in names]
    folder = write(tmp_path, {"data_files": listed}, "export/manifest-1.json").parent
    pack(folder / names[0], {"users.json": [{}], "sessions.json": [{}]})
    pack(folder / "conversations-000 (1).zip", {"conversations.json": [chatgpt("A", "I row.")]})
    return folder


def test_a_missing_part_is_named_and_no_other_file_is_called_unknown(parts):
    result = command("inspect", parts)

    assert result.exit_code == 0 and "Missing: conversations-001.zip." in result.output
    assert "Skipped" not in result.output
    write(parts, [chatgpt("B", "I sail.")], "conversations-001/conversations.json")
    assert "Missing" not in command("inspect", parts).output


def test_a_manifest_alone_brings_advice(parts):
    result = command("inspect", parts / "manifest-1.json")

    assert result.exit_code == 1 and "Download conversations-000.zip, " in result.output


def test_a_gap_among_shards_is_named_without_a_manifest(tmp_path):
    shards = {f"conversations-00{n}.json": [chatgpt(f"Chat {n}", "I row.")] for n in (0, 2)}
    pack(tmp_path / "export.zip", shards)

    assert "Missing: conversations-001.json." in command("inspect", tmp_path / "export.zip").output
    assert "Missing" not in command("inspect", tmp_path / "export.zip", "--limit", 1).output


@pytest.fixture
def agents(tmp_path, monkeypatch):
    """A user's folder, with one chat of Codex's and one of Cursor's."""
    home = tmp_path / "ann"
    write(home, jsonl(*turns("I row on Sundays.", "Good.")), "codex/sessions/a.jsonl")
    cursor = "user:\n<user_query>I sail.</user_query>\n"
    write(home, cursor, ".cursor/projects/boat/agent-transcripts/b.txt")
    write(home, turns("Never looked at."), "Documents/c.json")
    monkeypatch.setattr("pathlib.Path.home", lambda: home)
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    for name in ("CLAUDE_CONFIG_DIR", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(home)
    return home


def test_discover_lists_the_work_and_imports_nothing_unasked(agents):
    result = json.loads(command("discover", "--json", "--vault", agents / "wiki").output)

    found = [(each["app"], each["conversations"], each["model_calls"]) for each in result["found"]]
    assert found == [("codex", 1, [1, 7]), ("cursor", 1, [1, 7])]
    assert result["import"] is None and not (agents / "wiki").exists()
    assert "Nothing was imported" in command("discover").output
    assert "no folder of pi's" in command("discover", "--import", "pi").output


def test_discover_imports_and_watches_what_is_picked(agents, pool):
    picks = ("--import", "cursor", "--watch", "codex")

    result = json.loads(command("discover", *picks, "--json", "--vault", agents / "wiki").output)

    assert result["import"]["imported"] == 1
    assert load_settings().watch == [agents / "codex" / "sessions"]
