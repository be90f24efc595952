import json

import pytest

from wikiwright.workers.intake import import_paths


@pytest.fixture
def ledger(pool, database_url, tmp_path, monkeypatch):
    chat = tmp_path / "chat.json"
    messages = [
        {"role": "user", "content": "How deep do I plant tulips?"},
        {"role": "assistant", "content": "Plant a tulip about fifteen centimetres down."},
    ]
    chat.write_text(json.dumps(messages))
    import_paths(pool, [chat])
    with pool.connection() as conn:
        conn.execute("INSERT INTO entities (id, name) VALUES ('t', 'Tulips'), ('r', 'Roses')")
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)


def test_search_covers_held_topics_and_transcripts(run, ledger):
    found = run("search", "tulip & ! 'zebra", "--json")

    assert [topic["name"] for topic in found["held"]] == ["Tulips"]
    assert [passage["role"] for passage in found["transcripts"]] == ["user", "assistant"]
    assert "fifteen centimetres" in run("search", "tulip")
    assert run("search", "tulip", "--vault-only") == run("search", "?") == "No article matches.\n"


def test_articles_are_still_found_when_the_ledger_is_not(run, database_url, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url.replace("/test_", "/absent_"))

    text = run("search", "oil")

    assert "Shimano Alfine" in text
    assert "transcripts were not searched" in text


def test_search_starts_no_server_for_a_vault_without_a_ledger(run, home):
    run("search", "oil")

    assert not (home / "servers").exists()
