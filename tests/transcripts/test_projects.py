import zipfile
from pathlib import Path

import pytest

from tests.transcripts.samples import jsonl, read, read_one, write
from wikiwright.ledger.knowledge.forgetting import forget_conversation, forget_thing
from wikiwright.transcripts.projects import project_name
from wikiwright.vault.record.forgotten import Forgotten, name_hash
from wikiwright.vault.record.index import Index
from wikiwright.workers.intake import import_paths

WORDS = "We store the readings in SQLite."
SAID = {"role": "user", "content": WORDS}
AIDER = f"# aider chat started at 2026-03-01 12:00:00\n\n#### {WORDS}  \n\nNoted.\n"
TEXT = f"User: {WORDS}\nAssistant: Noted.\n"
GEMINI = {"sessionId": "s", "projectHash": "0f"}
GEMINI_TURN = {"id": "2", "type": "user", "content": WORDS}


def claude_code(folder):
    record = {"type": "user", "sessionId": "s", "message": SAID}
    return jsonl(
        {**record, "uuid": "1", "parentUuid": None, "cwd": folder},
        {**record, "uuid": "2", "parentUuid": "1", "cwd": folder and f"{folder}/src"},
    )


def codex(folder):
    return jsonl(
        {"type": "session_meta", "payload": {"id": "s", "cwd": folder}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": WORDS}},
    )


def pi(folder):
    return jsonl(
        {"type": "session", "id": "s", "cwd": folder}, {"type": "message", "message": SAID}
    )


def gemini_cli(folder):
    opening = f"<session_context>\n- **Workspace Directories:**\n  - {folder}\n</session_context>"
    return jsonl(GEMINI, {"id": "1", "type": "user", "content": opening}, GEMINI_TURN)


@pytest.mark.parametrize(
    "folder",
    [
        *("/home/ann/kettle/", "/kettle", "~/kettle", "/tmp/clones/kettle", r"D:\kettle"),
        *(r"\\?\C:\Users\Ann\kettle", "/srv/kettle/.claude/worktrees/x/src"),
        *(r"C:\kettle\.claude\worktrees\x", "/home/ann/.codex/worktrees/1f2e/kettle"),
    ],
)
def test_a_project_is_named_after_its_folder(folder):
    assert project_name(folder) == "kettle"


@pytest.mark.parametrize(
    "folder",
    [
        *("", ".", "/", "~", "/root", "/home/ann/", "/Users/ann", "C:\\", r"C:\Users\Ann"),
        *("/mnt/c/Users/Ann", r"\\wsl$\Ubuntu\home\ann", "/tmp", "/private/tmp/tmp.x1"),
        *("/var/folders/ab/cd/T/", r"C:\Users\Ann\AppData\Local\Temp", None, 7, ["/kettle"]),
    ],
)
def test_homes_roots_and_temp_folders_are_no_project(folder):
    assert project_name(folder) == ""


@pytest.mark.parametrize("log", [claude_code, codex, pi, gemini_cli])
def test_a_log_gives_its_project_and_keeps_its_id(tmp_path, log):
    named, plain = read_one(tmp_path, log("/srv/kettle")), read_one(tmp_path, log(""))
    assert (named.project, plain.project) == ("kettle", "")
    assert (named.id, named.messages) == (plain.id, plain.messages)


def test_gemini_cli_falls_back_on_its_marker(tmp_path):
    write(tmp_path, "/srv/Kettle\n", "slug/.project_root")
    log = jsonl(GEMINI, GEMINI_TURN)
    assert read_one(tmp_path, log, "slug/chats/session-1.jsonl").project == "Kettle"


def test_a_project_is_cleaned_like_a_title(tmp_path):
    assert read_one(tmp_path, pi(f"/srv/old\nkey ghp_{'a1B2' * 9}")).project == "old key [secret]"


@pytest.mark.parametrize(
    ("name", "text"), [(".aider.chat.history.md", AIDER), (".specstory/history/a.md", TEXT)]
)
def test_a_history_file_belongs_to_the_project_holding_it(tmp_path, monkeypatch, name, text):
    path = write(tmp_path / "kettle", text, name)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for folder in ("", "home/ann/", "kettle/"):
            archive.writestr(folder + name, text)
    monkeypatch.chdir(path.parent)
    found, _ = read(path, Path(), Path(path.name), Path("..", path.parent.name))
    assert [each.project for each in found] == ["kettle"] * 4
    assert [each.project for each in read(tmp_path / "all.zip")[0]] == ["", "", "kettle"]
    assert read_one(tmp_path, text, "downloads/chat.md").project == ""


def test_an_unchanged_conversation_gains_its_project_once(pool, tmp_path):
    import_paths(pool, [write(tmp_path, pi(""))])
    query = "SELECT project, id, digest, import_id, (SELECT count(*) FROM jobs) FROM conversations"
    with pool.connection() as conn:
        [(project, *before)] = conn.execute(query)
    assert project is None
    for folder in ("/srv/kettle", "/srv/moved"):
        assert import_paths(pool, [write(tmp_path, pi(folder))]).unchanged == 1
    with pool.connection() as conn:
        assert conn.execute(query).fetchall() == [("kettle", *before)]
        forget_conversation(conn, before[0], [], [])
        assert conn.execute(query).fetchall() == []


@pytest.mark.parametrize("first", ["/srv/kettle", ""])
def test_a_forgotten_name_does_not_come_back_as_a_project(pool, tmp_path, first):
    import_paths(pool, [write(tmp_path, pi(first))])
    with pool.connection() as conn:
        conn.execute("INSERT INTO forgotten (hash) VALUES (%s)", [name_hash("Kettle")])
        forget_thing(conn, "e", ["Kettle"], [], Forgotten({name_hash("Kettle")}, Index()))
    import_paths(pool, [write(tmp_path, pi("/srv/kettle"))])
    with pool.connection() as conn:
        assert conn.execute("SELECT project FROM conversations").fetchall() == [("",)]
