"""The curating commands, on a vault that the pipeline's own steps wrote with the scripted model."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from click.testing import CliRunner

from tests.scripted_model import ScriptedModel
from tests.vault.builders import column, drain, page_for_everything
from tests.vault.test_committer import running, until
from wikiwright.cli.app import main
from wikiwright.ledger.queue.jobspec import Job
from wikiwright.tasks.pipeline import STEPS
from wikiwright.tasks.work import Work
from wikiwright.vault.writer import held_still
from wikiwright.workers.intake import import_paths

CHATS = {
    "Brannock Kettle care": [
        "I own a Brannock Kettle with a copper lid.",
        "I use the Osk Filter in the Brannock Kettle.",
        "I like the Osk Filter for its fine mesh.",
    ],
    "Moving house": [
        "I sold the Brannock Kettle to a neighbour.",
        "I own a Zephyr Fan that rattles at night.",
        "I like the Lindqvist Osk Filter in travel size.",
    ],
    "Spare parts": ["I use the Quill Strainer every single morning."],
}
NEXT_JOB = """
    SELECT id, stage, key, conversation_id, payload, entity_id, group_key, fresh
    FROM jobs j WHERE state = 'pending' AND NOT EXISTS (
        SELECT FROM jobs WHERE group_key = j.waits_for AND state = 'pending' AND id <> j.id
    ) ORDER BY spoken_at, id LIMIT 1
"""


class Desk:
    """A wiki, its ledger and the command line. Jobs run inline, one at a time."""

    def __init__(self, wiki, pool, conn):
        self.wiki, self.pool, self.conn = wiki, pool, conn
        self.model = ScriptedModel()
        self.export = wiki.root.parent / "chats.jsonl"
        chats = [
            {
                "id": f"chat{number}",
                "title": title,
                "created_at": f"2025-0{number}-02T10:00:00Z",
                "messages": [{"role": "user", "content": " ".join(said)}],
            }
            for number, (title, said) in enumerate(CHATS.items(), start=1)
        ]
        self.export.write_text("".join(json.dumps(chat) + "\n" for chat in chats))

    def run(self):
        drain(self.wiki.root, self.conn)
        import_paths(self.pool, [self.export])
        while row := self.conn.execute(NEXT_JOB).fetchone():
            work = Work(self.pool, Job(*row), self.model)
            effect = STEPS[work.job.stage](work)
            with self.conn.transaction():
                effect(self.conn)
                self.conn.execute(
                    "UPDATE jobs SET state = 'done', message_ids = %s, claim_ids = %s"
                    " WHERE id = %s",
                    (list(work.messages), list(work.claims), work.job.id),
                )
        drain(self.wiki.root, self.conn)

    def command(self, name, *arguments, status=0):
        result = CliRunner().invoke(
            main, [name, *arguments, "--vault", str(self.wiki.root)], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    def tables(self):
        return column(self.conn, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")

    def traces_of(self, *words):
        """The files and tables that still hold any of the words."""
        texts = {"vault": self.wiki.everything()}
        for table in self.tables():
            texts[table] = "\n".join(column(self.conn, f"SELECT t::text FROM {table} t"))
        return {(at, w) for at, text in texts.items() for w in words if w.lower() in text.lower()}

    def lose_the_database(self):
        tables = set(self.tables()) - {"schema_migrations", "fleet"}
        self.conn.execute(f"TRUNCATE {', '.join(tables)}")

    def pages(self):
        return {stem: self.wiki.page(stem) for stem in self.wiki.stems()}


@pytest.fixture
def desk(wiki, pool, conn, database_url, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    page_for_everything(wiki.root)
    desk = Desk(wiki, pool, conn)
    desk.run()
    yield desk
    desk.command("check")
    assert wiki.git("status", "--porcelain") == ""


def test_why_shows_quote_speaker_date_and_conversation(desk):
    shown = desk.command("why", "quill strainer", "every single morning")

    assert "“I use the Quill Strainer every single morning.”" in shown
    assert "User, 2025-03-02, in “Spare parts”" in shown
    assert "Nothing in Quill Strainer" in desk.command("why", "Quill Strainer", "zebra", status=1)
    assert "No article is called" in desk.command("why", "Zebra", status=1)


def test_forget_previews_first_and_warns_of_git_history(desk):
    before = desk.pages()

    shown = desk.command("forget", "Moving house")

    assert "rattles at night" in shown and "Git history is purged too" in shown
    assert desk.pages() == before and desk.traces_of("rattles")


def test_a_forgotten_conversation_leaves_no_trace_and_does_not_come_back(desk, wiki):
    assert "## History" in wiki.page("Brannock_Kettle") and desk.traces_of("Lindqvist")

    desk.command("forget", "Moving house", "--yes")
    desk.run()

    assert desk.traces_of("Zephyr", "rattles", "neighbour", "Lindqvist", "Moving house") == set()
    assert wiki.stems() == ["Brannock_Kettle", "Osk_Filter", "Quill_Strainer"]
    assert "copper lid" in wiki.page("Brannock_Kettle")
    assert "## History" not in wiki.page("Brannock_Kettle")


def test_a_forgotten_thing_leaves_no_trace_and_does_not_come_back(desk, wiki):
    desk.command("forget", "Brannock Kettle", "--yes")
    desk.run()

    assert desk.traces_of("Brannock", "copper", "neighbour") == set()
    assert "fine mesh" in wiki.everything() and "rattles" in wiki.everything()


def test_the_command_that_forget_prints_does_purge_the_history(desk, wiki):
    shown = desk.command("forget", "Zephyr Fan", "--keep-history", "--yes")
    desk.command(*shown.split("`wikiwright ")[1].partition("`")[0].split(), "--yes")
    pages = desk.pages()

    desk.run()

    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"Zephyr" not in subprocess.check_output(command, cwd=wiki.root)
    assert desk.pages() == pages


def test_forget_changes_nothing_while_a_page_it_touches_is_broken(desk, wiki):
    wiki.replace("Zephyr_Fan", "kind: thing", "kind: [")
    assert "Nothing was changed" in desk.command("forget", "Moving house", "--yes", status=1)
    assert "neighbour" in wiki.page("Brannock_Kettle")

    wiki.replace("Zephyr_Fan", "kind: [", "kind: thing")
    desk.command("forget", "Moving house", "--yes")


def test_merge_keeps_citations_aliases_links_and_the_owners_text(desk, wiki, conn):
    wiki.replace("Brannock_Kettle", "## References", "## Mine\n\nA gift.\n\n## References")
    [filter_page] = (stem for stem in wiki.stems() if "Osk" in stem)

    desk.command("merge", "Brannock Kettle", "Quill Strainer")

    page = wiki.page("Quill_Strainer")
    assert "Brannock_Kettle" not in wiki.stems()
    assert all(part in page for part in ("  - Brannock Kettle", "copper lid", "## Mine\n\nA gift."))
    assert page.count("`conv:") == 3
    assert "[[Quill_Strainer|Brannock Kettle]]" in wiki.page(filter_page)
    routed = "SELECT stem FROM entity_names JOIN entities ON id = entity_id WHERE key = %s"
    assert column(conn, routed, "brannockkettle") == ["Quill_Strainer"]


def test_unmerge_undoes_a_merge(desk):
    before = desk.pages()

    desk.command("merge", "Brannock Kettle", "Quill Strainer")
    desk.command("unmerge", "Quill Strainer", "Brannock Kettle")

    assert desk.pages() == before


@pytest.mark.parametrize("name", ["Lindqvist Osk Filter", "Osk Filter"])
def test_unmerge_takes_a_wrongly_routed_name_and_its_claims_out_for_good(desk, wiki, name):
    assert len([stem for stem in wiki.stems() if "Osk" in stem]) == 1

    desk.command("unmerge", "Osk Filter", name)
    desk.command("redo", "--all")
    desk.run()

    assert "travel size" in wiki.page("Lindqvist_Osk_Filter")
    assert "Lindqvist" not in wiki.page("Osk_Filter") and "fine mesh" in wiki.page("Osk_Filter")
    assert "not a name of" in desk.command("unmerge", "Osk Filter", "Zebra", status=1)


def test_redo_with_the_same_model_gives_the_same_pages(desk):
    before = desk.pages()

    desk.command("redo", "Brannock Kettle care")
    desk.run()

    assert desk.pages() == before


def test_redo_follows_a_new_model_and_keeps_the_owners_decisions(desk, wiki):
    wiki.replace("Zephyr_Fan", "rattles at night", "hums at night")
    wiki.path("Quill_Strainer").unlink()
    desk.model = ScriptedModel("newer")
    desk.model.rules["shelve"] = lambda question: "Use"

    desk.command("redo", "--all")
    desk.run()

    assert "## Use" in wiki.everything()
    assert "hums at night" in wiki.page("Zephyr_Fan") and "rattles" not in wiki.page("Zephyr_Fan")
    assert "Quill_Strainer" not in wiki.stems()


def test_after_reindex_the_same_exports_change_nothing(desk, conn):
    desk.command("forget", "Spare parts", "--yes")
    queries = [
        "SELECT (id, entity_id, body, state)::text FROM claims ORDER BY id",
        "SELECT (key, entity_id)::text FROM entity_names JOIN entities ON id = entity_id"
        " WHERE stem IS NOT NULL ORDER BY key",
        "SELECT hash FROM forgotten",
    ]
    before, pages = [column(conn, query) for query in queries], desk.pages()
    desk.lose_the_database()

    assert json.loads(desk.command("reindex", "--json"))["articles"] == len(pages)
    assert [column(conn, query) for query in queries] == before
    assert "Import your exports" in desk.command("redo", "--all", status=1)
    desk.run()
    assert desk.pages() == pages


def test_a_running_committer_carries_out_the_command(desk, wiki, conn, database_url):
    conn.execute("DELETE FROM meta_pages")
    with running(wiki, database_url):
        until(lambda: column(conn, "SELECT name FROM meta_pages"))
        desk.command("merge", "Zephyr Fan", "Quill Strainer")

    assert "rattles" in wiki.page("Quill_Strainer")


def test_an_interrupted_command_is_finished_by_the_next_committer(desk, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            "wikiwright.ledger.knowledge.forgetting.forget_conversation", lambda *_: 1 / 0
        )
        desk.command("forget", "Moving house", "--yes")

    desk.run()

    assert desk.traces_of("Zephyr", "rattles", "Lindqvist") == set()


def test_check_waits_for_a_commit_that_is_under_way(desk):
    page = desk.wiki.root / "articles" / "Brannock_Kettle.md"
    whole = page.read_text()

    with ThreadPoolExecutor() as pool:
        with held_still(desk.wiki.root):
            page.write_text(f"{whole}\nSee [[A page that is yet to land]].\n")
            checking = pool.submit(desk.command, "check")
            assert not wait([checking], timeout=0.5).done
            page.write_text(whole)

        assert "0 errors" in checking.result()
