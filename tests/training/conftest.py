import json
import struct

import pytest
import yaml
from click.testing import CliRunner

from tests.training.stand_in import Adaptable
from tests.workers.rig import made_up_name
from wikiwright.cli.app import main
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.queue.jobspec import Job
from wikiwright.tasks.pipeline import STEPS
from wikiwright.tasks.serving import AdapterShelf
from wikiwright.tasks.work import Work
from wikiwright.workers.intake import import_paths

STAGES = ["read", "segment", "chunk", "sift", "secret", "triage", "state", "frame", "verify"]
STAGES += ["glean", "subjects"]
NEXT_JOB = """
    SELECT id, stage, key, conversation_id, payload, entity_id, group_key, fresh
    FROM jobs j WHERE state = 'pending' AND stage = ANY(%s) AND NOT EXISTS (
        SELECT FROM jobs WHERE group_key = j.waits_for AND state = 'pending' AND id <> j.id
    ) ORDER BY id LIMIT 1
"""


class Bench:
    """A ledger and the command line. The early stages run inline, one job at a time."""

    def __init__(self, pool, conn, home, folder):
        self.pool, self.conn, self.home, self.folder = pool, conn, home, folder
        self.model = Adaptable("base")

    def chats(self, chats):
        """By id, each chat's turns. The user speaks first."""
        path = self.folder / "chats.jsonl"
        with path.open("w") as file:
            for id, turns in chats.items():
                roles = ("user", "assistant")
                messages = [{"role": roles[n % 2], "content": t} for n, t in enumerate(turns)]
                print(json.dumps({"id": id, "messages": messages}), file=file)
        return path

    def lamp_chats(self, count, lamps=4):
        return {
            f"chat{n}": [
                " ".join(f"I own a {made_up_name(n * lamps + k)} Lamp." for k in range(lamps))
            ]
            for n in range(count)
        }

    def run(self, chats, model=None):
        model = model or self.model
        shelf = AdapterShelf(self.pool, model, self.home)
        import_paths(self.pool, [self.chats(chats)])
        while row := self.conn.execute(NEXT_JOB, [STAGES]).fetchone():
            work, state = Work(self.pool, Job(*row), model, shelf.in_use), "done"
            try:
                STEPS[work.job.stage](work)(self.conn)
            except BadAnswerError:
                state = "failed"
            self.conn.execute(
                "UPDATE jobs SET state = %s, message_ids = %s WHERE id = %s",
                (state, list(work.messages), work.job.id),
            )

    def adapter_folder(self, name, skill, prompts, base="base", size=4, **config):
        folder = self.folder / name
        folder.mkdir()
        lora = {"rank": 1, "scale": 1, "dropout": 0}
        config = {"model": base, "skill": skill, "num_layers": 1, "lora_parameters": lora} | config
        (folder / "adapter_config.json").write_text(json.dumps(config))
        tensor = {"dtype": "U8", "shape": [size], "data_offsets": [0, size]}
        header = json.dumps({"layer.lora_a": tensor}).encode()
        content = (bytes(range(251)) * (size // 251 + 1))[:size]
        weights = struct.pack("<Q", len(header)) + header + content
        (folder / "adapters.safetensors").write_bytes(weights)
        (folder / "prompts.yaml").write_text(yaml.safe_dump({"prompts": prompts}))
        return folder

    def install(self, name, skill, prompts, **config):
        checksum = self.report("add", self.adapter_folder(name, skill, prompts, **config))
        self.command("use", name, "--force", "--model", "base")
        return checksum["checksum"]

    def command(self, *arguments, status=0):
        result = CliRunner().invoke(main, ["adapter", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def report(self, *arguments):
        return json.loads(self.command(*arguments, "--json").stdout)

    def column(self, query, *values):
        return [row[0] for row in self.conn.execute(query, values or None)]


@pytest.fixture
def bench(pool, database_url, home, tmp_path, monkeypatch):
    monkeypatch.setenv("WIKIWRIGHT_DATABASE_URL", database_url)
    with pool.connection() as conn:
        yield Bench(pool, conn, home, tmp_path)
