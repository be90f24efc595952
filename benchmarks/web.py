"""Times every page on a synthetic vault that the real committer wrote.

    uv run python -m benchmarks.web [--articles 10000] [--messages 2000]

One chat is long, and 300 sentences cite it. Search uses the real encoder for the words, and random
stand-ins for the sentences' vectors.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.reading import TYPES, Corpus, store_stand_in_vectors, summary
from tests.vault.builders import Wiki, add, column, drain, edit
from tests.web.serving import serving
from wikiwright.ledger.database import open_pool
from wikiwright.servers import open_servers
from wikiwright.servers.state import free_port
from wikiwright.settings import load_settings
from wikiwright.vault.record.edits import Describe, Edit
from wikiwright.workers.committer.loop import EDITS_PER_COMMIT
from wikiwright.workers.intake import import_paths

SENTENCES, SENTENCES_ON_THE_LARGEST, CITING_THE_LONG_CHAT = 6, 300, 300


def article(corpus: Corpus, number: int, long_chat: str) -> Edit:
    claims = [
        add(
            f"{number}-{n}",
            f"The user {corpus.words(9)} {corpus.popular().replace('_', ' ') * (n == 0)}".strip(),
            f"Part {n // 4}" if n else "",
            chat=long_chat if n == 1 and number < CITING_THE_LONG_CHAT else f"c{number}-{n // 8}",
            position=number % 2000,
        )
        for n in range(SENTENCES if number else SENTENCES_ON_THE_LARGEST)
    ]
    title = corpus.stems[number].replace("_", " ")
    return edit(title, Describe(type=TYPES[number % len(TYPES)]), *claims)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=21)
    parser.add_argument("--keep", type=Path, help="make the vault here, or use the one that is")
    options = parser.parse_args()
    corpus = Corpus(options.articles)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        os.environ["WIKIWRIGHT_HOME"] = f"{folder}/home"
        is_new, wiki = not (folder / "vault").exists(), Wiki(folder / "vault")
        with (
            open_servers(load_settings(vault=wiki.root, web_port=free_port())) as servers,
            open_pool(servers.settings.database_url) as pool,
            pool.connection() as conn,
        ):
            turns = [("user", 25), ("assistant", 200)] * (options.messages // 2)
            messages = [{"role": role, "content": corpus.words(n)} for role, n in turns]
            (folder / "chat.json").write_text(json.dumps(messages))
            import_paths(pool, [folder / "chat.json"])
            [chat] = column(conn, "SELECT id FROM conversations WHERE digest IS NOT NULL")
            for start in range(0, options.articles * is_new, EDITS_PER_COMMIT):
                numbers = range(start, min(start + EDITS_PER_COMMIT, options.articles))
                wiki.land(*(article(corpus, number, chat) for number in numbers))
            if is_new:
                drain(wiki.root, conn)
                store_stand_in_vectors(wiki.root)
            del wiki
            with serving(servers.settings) as client:
                for name, path in pages(corpus, chat, options.messages).items():
                    seconds = []
                    for _ in range(options.repeats):
                        started = time.perf_counter()
                        client.get(path).raise_for_status()
                        seconds.append(time.perf_counter() - started)
                    print(name, summary(seconds), flush=True)


def pages(corpus: Corpus, chat: str, messages: int) -> dict[str, str]:
    largest, usual = corpus.stems[0], corpus.stems[len(corpus.stems) // 2]
    return {
        "front page": "/home",
        "list": "/wiki?from=5000",
        "filtered list": "/wiki?filter=ba",
        "article": f"/wiki/{usual}",
        "largest article": f"/wiki/{largest}",
        "history": f"/wiki/{usual}/history",
        "history of the largest": f"/wiki/{largest}/history",
        "search": f"/search?q={corpus.vocabulary[500]} {corpus.vocabulary[900]}",
        "search for the commonest word": f"/search?q={corpus.vocabulary[0]}&from=100",
        "chats": "/chats",
        "long chat": f"/chats/{chat}?message={messages // 2}",
        "preview of forgetting it": f"/chats/{chat}/forget",
        "sentence": f"/sentence?page={largest}&claim=0-1",
        "merge": f"/tidy/merge?page={usual}",
        "progress": "/",
        "drafts": "/drafts",
        "failed": "/failed",
    }


if __name__ == "__main__":
    main()
