import json

import pytest

from tests.vault.builders import page_for_everything
from tests.workers.rig import Rig
from wikiwright.ledger.database import connect


class Wiki:
    """A vault, driven through the command line on real servers."""

    def __init__(self, rig):
        self.rig = rig
        self.vault = rig.vault

    def run(self, *chats, stand_in="ScriptedModel", **options):
        path = self.rig.folder / "chats.jsonl"
        path.write_text("".join(json.dumps(chat) + "\n" for chat in chats))
        paths = [path] if chats else []
        options.setdefault("engine", f"tests.tasks.models:{stand_in}")
        return self.rig.report("run", *paths, **options)

    def page(self, stem):
        return (self.vault / "articles" / f"{stem}.md").read_text()

    def ledger(self):
        return connect(self.rig.settings["database_url"])

    def stems(self):
        return sorted(path.stem for path in (self.vault / "articles").glob("*.md"))


@pytest.fixture
def new_wiki(tmp_path, database_url, redis_url):
    urls = {"database_url": database_url, "redis_url": redis_url}
    with Rig(tmp_path, threads=8, lease_seconds=30, **urls) as rig:
        yield Wiki(rig)
        rig.command("check")


@pytest.fixture
def wiki(new_wiki):
    """Every thing has its page, and a run leaves the librarian out."""
    page_for_everything(new_wiki.vault)
    new_wiki.rig.settings["wikify_minutes"] = 0
    return new_wiki
