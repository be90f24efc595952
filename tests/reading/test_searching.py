"""Typos and quoted phrases, and opening what a search lists: by command and over MCP alike."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.desk import open_desk
from tests.tasks.chats import chat
from wikiwright.reading.index.database import index_path
from wikiwright.reading.index.transcript_index import open_transcript_index
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.mcp_server import create_server
from wikiwright.reading.scope import Scope


def call(root, tool, **arguments):
    server = create_server(root, Scope(), LedgerLink(root))
    return asyncio.run(server.call_tool(tool, arguments)).content[0].text


@pytest.fixture(params=["command", "mcp"])
def search(request, run, wiki):
    if request.param == "command":
        return lambda words: run("search", words)
    return lambda words: call(wiki.root, "search", words=words, transcripts=True)


def test_a_typo_is_named_with_the_word_that_took_its_place(search, chats, clear):
    chats("Which glazes suit porcelain?")
    clear()

    assert "(Searched for “commuting” in place of “comuting”.)" in search("comuting")
    assert "(Searched for “porcelain” in place of “porcelian”.)" in search("porcelian")
    assert "Searched for" not in search("commuting") + search("glaze") + search("xqzzyv")


def test_quoted_words_must_stand_together(search, wiki, chats, clear):
    wiki.path("Soap").write_text("Bath oil is slippery in spring.\n")
    chats("An oil bath, really?", "Not bath oil.")
    clear()

    found = search('spring "oil bath"')

    assert "Shimano Alfine" in found and "really?" in found and "word for word" in found
    assert "Soap" not in found and "Not bath" not in found
    assert search('"oil btah"').startswith("No article matches.")
    assert "Soap" in search('27" oil bath 32"')


def test_a_hit_shows_the_stretch_that_matched(search, wiki):
    wiki.path("Long").write_text(f"It goes {'on and on ' * 50}until the marmalade sets.\n")

    assert "until the marmalade sets." in search("marmalade")


def test_no_secret_shows_through_a_respelling_a_phrase_or_a_cut(wiki, chats, clear, pool):
    id = chats("The gate opens to quillfeather today.")
    with pool.connection() as conn:
        query = "INSERT INTO secrets (conversation_id, text) VALUES (%s, 'quillfeather')"
        conn.execute(query, [id])
    clear()
    key = "ghp_" + "abcdefghijkl" * 3
    wiki.path("Keys").write_text(f"Use {key}{' so' * 10} marmalade{' on' * 90}.\n")

    def search(words):
        return call(wiki.root, "search", words=words, transcripts=True)

    assert "gate opens" in search("gate") and "quillfeather" not in search("gate quillfeathre")
    assert "gate opens" not in search('gate "to quillfeather"')
    assert "marmalade" in (found := search("marmalade")) and "ghij" not in found


def test_an_older_index_is_rebuilt(run, wiki, chats):
    chats("We drove to Łódź.")
    run("search", "drove")
    with closing(sqlite3.connect(index_path(wiki.root))) as db:
        db.executescript("DELETE FROM messages; PRAGMA user_version = 1")

    assert "Łódź" in run("search", "lodz")


def test_articles_are_read_while_many_transcripts_are_being_indexed(run, wiki):
    run("read", "Alfine")
    with open_transcript_index(wiki.root) as index, index.updating("under way"):
        # More than SQLite's page cache holds.
        for number in range(40):
            index.add("m" * 100_000, str(number), "user", "drove")

        assert "eight gears" in run("read", "Alfine")


def test_read_opens_each_article_that_search_lists(run, wiki):
    wiki.path("Pan").write_text("# Wok\n\n## Care § use\n\nRub it with lard.\n")
    wiki.path("Wok").write_text("Fry it in lard.\n")

    listed = dict(line.split(": ") for line in run("search", "lard").splitlines())

    assert len(listed) == 2
    for name, sentence in listed.items():
        assert sentence in run("read", name) and sentence in call(wiki.root, "read", title=name)


def test_read_opens_a_held_topic(database_url, pool, monkeypatch, wiki, run):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    with open_desk(wiki.root, database_url, pool) as desk:
        desk.read(chat("Asking", 1, "Hello.", "Hi.", "What is Zorbłatt?", "### Hm"))

    assert run("search", "zorblatt", "--json")["held"][0]["name"] == "Zorbłatt"
    for text in (run("read", "Zorbłatt"), call(wiki.root, "read", title="Zorbłatt")):
        assert "has no article yet" in text and "#3 Asking\n  user: What is Zorbłatt?" in text
    assert "No article is called" in run("read", "Zorb", status=1)
