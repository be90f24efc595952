"""Whether the same chats give the same wiki in any order of jobs, with the configured model.

    uv run python -m benchmarks.job_orders examples/ [--orders 10]

The model is asked each question once, and later orders get the stored answer.
"""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path

from tests.desk import Desk
from tests.shuffling import shuffled_run
from wikiwright.inference.loading import load_engine
from wikiwright.ledger.database import connect
from wikiwright.servers import open_servers
from wikiwright.settings import load_settings
from wikiwright.tasks.serving import shipped_voices
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.workers.intake import import_paths

_COLUMNS = "key, model, adapter, prompt, question, answer::text"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", type=Path)
    parser.add_argument("--orders", type=int, default=10)
    options, own = parser.parse_args(), load_settings()
    engine = load_engine(own.engine, own.model, own.engine_url, own.engine_key)
    answers: list[tuple] = []
    wikis = []
    with tempfile.TemporaryDirectory() as folder, closing(engine):
        voices = shipped_voices(engine)
        for number, workers in enumerate([1, 4] * options.orders):
            prepare_vault(vault := Path(folder) / f"wiki-{number}")
            settings = own.model_copy(update={"home": Path(folder) / "home", "vault": vault})
            with open_servers(settings) as servers, connect(servers.settings.database_url) as conn:
                conn.cursor().executemany(
                    "INSERT INTO answers (key, model, adapter, prompt, question, answer)"
                    " VALUES (%s, %s, %s, %s, %s, %s::jsonb)",
                    answers,
                )
                desk = Desk(vault, conn, servers.pool)
                import_paths(servers.pool, [options.chats], vault=vault)
                wikis.append(
                    shuffled_run(desk, number, workers, engine, lambda: voices, own.embedder)
                )
                answers = conn.execute(f"SELECT {_COLUMNS} FROM answers").fetchall()
    first = wikis[0]
    differing = {
        path for wiki in wikis for path in wiki | first if wiki.get(path) != first.get(path)
    }
    articles = sum(path.startswith("articles/") for path in first)
    same = sum(wiki == first for wiki in wikis)
    print(
        json.dumps(
            {
                "runs": len(wikis),
                "identical": same,
                "articles": articles,
                "differing": sorted(differing),
            }
        )
    )


if __name__ == "__main__":
    main()
