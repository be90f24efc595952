"""Short ways to make edits and vaults."""

import subprocess
from datetime import UTC, datetime
from pathlib import Path

from wikiwright.domain.claims import Claim, Source
from wikiwright.ledger.queue.edits import add_edit
from wikiwright.names import stable_id
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.vault.record.edits import AddClaim, Edit
from wikiwright.vault.record.source_files import source_file
from wikiwright.vault.writer import Outcome, Writer
from wikiwright.workers.committer.loop import Committer


def month(number):
    return None if number is None else datetime(2025, number, 2, tzinfo=UTC)


def claim(id, text, *, chat="c1", when=1, position=0, **fields):
    source = Source(id=chat, origin="chatgpt", title=f"Chat {chat}", date=month(when))
    defaults = {
        "statement": f"s-{id}",
        "subject": "it",
        "quotes": (f"Said for {id}",),
        "role": "user",
    }
    return Claim(
        id=id,
        text=text,
        source=source,
        message=f"{chat}-{position}",
        position=position,
        offset=0,
        date=month(when),
        **(defaults | fields),
    )


def add(id, text, heading="", **fields):
    return AddClaim(claim=claim(id, text, **fields), heading=heading)


def edit(title, *operations, entity=None):
    entity = entity or title
    return Edit(id=stable_id(entity, operations), entity=entity, title=title, operations=operations)


class Wiki:
    """A real vault, with its writer."""

    def __init__(self, root: Path):
        prepare_vault(root)
        self.root = root
        self.writer = Writer(root)
        self.writer.catch_up()

    def land(self, *edits) -> Outcome:
        outcome = self.writer.land(edits)
        assert not outcome.refused
        return outcome

    def look(self) -> Outcome:
        return self.writer.take_in_owners_edits()

    def path(self, stem) -> Path:
        return self.root / "articles" / f"{stem}.md"

    def source(self, conversation) -> Path:
        return source_file(self.root, conversation)

    def page(self, stem) -> str:
        return self.path(stem).read_bytes().decode()

    def replace(self, stem, old, new):
        text = self.page(stem)
        assert old in text
        self.path(stem).write_bytes(text.replace(old, new).encode())

    def stems(self):
        return sorted(path.stem for path in (self.root / "articles").iterdir())

    def everything(self) -> str:
        files = [p for p in self.root.rglob("*") if p.is_file() and ".git" not in p.parts]
        return "\n".join(f"{p.name}\n{p.read_text()}" for p in files if "Meta" not in p.parts)

    def git(self, *arguments) -> str:
        identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.org"]
        command = ["git", *identity, *arguments]
        return subprocess.run(
            command, cwd=self.root, check=True, capture_output=True, text=True
        ).stdout


def page_for_everything(root):
    """For tests of what happens on a thing's own page, whatever its size."""
    prepare_vault(root)
    path = root / "Meta" / "Notability.md"
    path.write_text(path.read_text().replace("owned: 2", "owned: 1"))
    identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.org"]
    subprocess.run(["git", *identity, "commit", "-qam", "Lower the bar"], cwd=root, check=True)


def enqueue(conn, *edits):
    """Queues edits as the pipeline would, with the rows that they refer to."""
    for each in edits:
        conn.execute(
            "INSERT INTO entities (id, name) VALUES (%s, %s) ON CONFLICT DO NOTHING",
            (each.entity, each.title),
        )
        add_edit(conn, each, None, None)


def drain(root, conn) -> Committer:
    """A committer that starts afresh, and works until nothing is left."""
    committer = Committer(Writer(root), conn)
    committer.start()
    while committer.step():
        pass
    return committer


def column(conn, query, *values):
    return [row[0] for row in conn.execute(query, values or None)]
