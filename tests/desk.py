import json
from contextlib import contextmanager
from functools import partial

from tests.scripted_model import ScriptedModel
from tests.vault.builders import Wiki, column, enqueue
from wikiwright.ledger.database import connect
from wikiwright.ledger.queue import requests, upkeep
from wikiwright.ledger.queue.dispatch import UNBLOCKED
from wikiwright.ledger.reports import progress
from wikiwright.settings import Settings
from wikiwright.tasks.pipeline import PIPELINE, STEPS
from wikiwright.tasks.runner import Runner
from wikiwright.vault.audit import audit
from wikiwright.workers.committer.loop import Committer
from wikiwright.workers.hub.passes import plan_for, run_pass
from wikiwright.workers.intake import import_paths


class Desk(Wiki):
    """A real vault, ledger and committer. Jobs run in this process, on a scripted model."""

    def __init__(self, root, conn, pool):
        super().__init__(root)
        self.conn, self.pool, self.model = conn, pool, ScriptedModel()
        self.committer = Committer(self.writer, conn)
        self.committer.start()
        self.runner = Runner(pool, self.model, STEPS, "desk", Settings(embedder="none"))

    def land(self, *edits):
        enqueue(self.conn, *edits)
        self.settle()
        assert not column(self.conn, "SELECT reason FROM edits WHERE state = 'refused'")

    def settle(self):
        while self.committer.step():
            pass

    def try_to(self, request):
        """Returns whether it was done, and what came of it."""
        id = requests.add_request(self.conn, request.model_dump(mode="json"))
        self.settle()
        return requests.collect_outcome(self.conn, id)

    def ask(self, request):
        is_done, summary = self.try_to(request)
        assert is_done, summary
        return summary

    def written(self):
        """Every article and source page, byte for byte."""
        paths = (
            path for folder in ("articles", "sources") for path in self.root.glob(f"{folder}/*")
        )
        return {str(path.relative_to(self.root)): path.read_bytes().decode() for path in paths}

    def work(self):
        take = f"""
            UPDATE jobs SET worker = 'desk'
            WHERE id = (SELECT min(id) FROM jobs j WHERE state = 'pending' AND {UNBLOCKED})
            RETURNING id, stage, (SELECT max(id) FROM jobs)"""
        while job := self.conn.execute(take).fetchone():
            (id, stage, last), asked = job, len(self.model.asked)
            self.runner.run(id)
            added = column(self.conn, "SELECT stage FROM jobs WHERE id > %s", last)
            prompts = {prompt for prompt, _ in self.model.asked[asked:]}
            assert {*added} <= {*PIPELINE[stage].then.split()}, (stage, added)
            assert prompts <= {*PIPELINE[stage].asks.split()}, (stage, prompts)

    def enqueue(self, *chats):
        path = self.root.with_name("chats.jsonl")
        path.write_text("".join(json.dumps(chat) + "\n" for chat in chats))
        import_paths(self.pool, [path])

    def read(self, *chats):
        """With no chats, finishes whatever work is open."""
        if chats:
            self.enqueue(*chats)
        self.work()
        self.settle()

    def wikify(self, *named, dry_run=False, generative=False, **settings):
        self.model.asked.clear()
        began = progress.ledger_time(self.conn)
        choices = {"entities": list(named) or None, "generative": generative}
        plan = plan_for(Settings(**settings), began, **choices)
        report = run_pass(self.conn, self.ask, self.work, plan, dry_run=dry_run)
        assert not column(self.conn, "SELECT reason FROM edits WHERE state = 'refused'")
        self.outcomes = partial(upkeep.type_outcomes, self.conn, began)
        return report

    def write_no_prose(self):
        self.model.rules["tighten"] = self.model.rules["intro"] = lambda question: ""

    def text(self, stem):
        return self.page(stem).replace("**", "")

    def edit_policy(self, name, old, new):
        path = self.root / "Meta" / f"{name}.md"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def head(self):
        return self.git("rev-parse", "HEAD")

    def ledger_text(self):
        tables = column(self.conn, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return str([column(self.conn, f"SELECT t::text FROM {table} t") for table in tables])


@contextmanager
def open_desk(root, database_url, pool):
    with connect(database_url) as conn:
        yield Desk(root, conn, pool)
        errors = [finding for finding in audit(root).findings if finding.is_error]
        assert not errors, errors
