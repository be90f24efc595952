"""One machine: a real vault, ledger and committer, with jobs run in this process."""

import json
import os
import subprocess
from contextlib import ExitStack
from itertools import count

from click.testing import CliRunner

from tests.desk import Desk
from tests.vault.builders import page_for_everything
from wikiwright.cli.app import main
from wikiwright.ledger.database import connect, open_pool
from wikiwright.ledger.queue.notices import recent_notices
from wikiwright.servers.state import ServerState
from wikiwright.vault.audit import audit
from wikiwright.vault.record.finding import read_records
from wikiwright.vault.record.sentences import sentences_of
from wikiwright.vault.writer import Writer
from wikiwright.workers.committer.curation import Look
from wikiwright.workers.committer.loop import Committer
from wikiwright.workers.intake import import_paths

_numbers = count()


class Site(Desk):
    def __init__(self, root, url, stack):
        self.url, self.pool = url, stack.enter_context(open_pool(url))
        super().__init__(root, stack.enter_context(connect(url)), self.pool)

    def export(self, id, *said):
        turns = [turn for text in said for turn in (("user", text), ("assistant", "Good."))]
        messages = [{"role": role, "content": text} for role, text in turns]
        path = self.root.with_name(f"{self.root.name}-{id}.jsonl")
        path.write_text(json.dumps({"id": id, "title": f"Chat {id}", "messages": messages}))
        return path

    def chat(self, id, *said):
        report = import_paths(self.pool, [self.export(id, *said)], vault=self.root)
        self.run()
        return report

    def run(self):
        self.ask(Look())
        self.work()
        self.settle()

    def restart(self):
        self.writer = Writer(self.root)
        self.committer = Committer(self.writer, self.conn)
        self.committer.start()

    def command(self, *arguments, status=0):
        result = CliRunner().invoke(
            main,
            [*map(str, arguments), "--vault", str(self.root)],
            env={"WIKIWRIGHT_DATABASE_URL": self.url},
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    def facts(self):
        """Every claim that stands on a page, as often as it does."""
        return sorted(
            claim.text
            for record in read_records(self.root)
            for sentence in (sentences_of(record) if record.has_page else ())
            for claim in sentence.claims
            if sentence.state != "deleted" and not claim.is_copy
        )

    def notices(self):
        return " ".join(recent_notices(self.conn))

    def pull(self, other):
        """Says whether git merged them without a conflict."""
        try:
            self.git("pull", "--quiet", "--no-rebase", "--no-edit", str(other.root), "main")
        except subprocess.CalledProcessError:
            assert (self.root / ".git" / "MERGE_HEAD").exists()
            return False
        return True

    def assert_sound(self):
        assert [finding for finding in audit(self.root).findings if finding.is_error] == []
        assert self.git("status", "--porcelain") == ""


class Sites(ExitStack):
    """Makes machines, each with a database of its own."""

    def __init__(self, servers, template, folder):
        super().__init__()
        self._servers, self._template, self.folder = servers, template, folder
        self._state = ServerState.load(servers.folder)
        self._admin = self.enter_context(connect(servers.postgres.url(self._state)))

    def database(self, template=None):
        name = f"site_{os.getpid()}_{next(_numbers)}"
        self._admin.execute(f"CREATE DATABASE {name} TEMPLATE {template or self._template}")
        self.callback(self._admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return self._servers.postgres.url(self._state, name)

    def new(self, clone_of=None):
        root = self.folder / f"wiki-{next(_numbers)}"
        if clone_of:
            clone_of.git("clone", "--quiet", ".", str(root))
        else:
            page_for_everything(root)
        return Site(root, self.database(), self)

    def restored(self, archive):
        root, url = self.folder / f"wiki-{next(_numbers)}", self.database("template1")
        arguments = ["restore", str(archive), "--vault", str(root)]
        result = CliRunner().invoke(
            main, arguments, env={"WIKIWRIGHT_DATABASE_URL": url}, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return Site(root, url, self)
