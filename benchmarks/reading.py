"""Times the read side on a synthetic vault: python benchmarks/reading.py [--articles 10000]

MCP calls go through the SDK's client to a real server process. Words follow Zipf's law and links
favour a few hubs, so that common words and crowded pages are as costly as in a real vault.

The questions go through the real encoder. The sentences' vectors are random stand-ins, which cost
as much to search; the time to make real ones is measured on a sample.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from mcp import Client, StdioServerParameters

from wikiwright.inference.embedding import Encoder
from wikiwright.inference.weights.download import model_folder
from wikiwright.reading.index.database import index_path
from wikiwright.reading.index.vectors import add_vectors
from wikiwright.reading.ledger_search import search_ledger
from wikiwright.reading.wiki import open_wiki
from wikiwright.servers import open_ledger
from wikiwright.settings import load_settings
from wikiwright.vault.git.repository import prepare_vault
from wikiwright.workers.intake import import_paths

SYLLABLES = [a + b for a in "bdfgklmnprtvz" for b in "aeiou"]
TYPES = ["person", "project", "place", "software", "book", "vehicle", "instrument", "plant"]
SENTENCES = 12
NOTES = 2
MESSAGES_PER_CHAT = 20


class Corpus:
    def __init__(self, articles: int) -> None:
        self.random = random.Random(1)
        self.vocabulary = ["".join(self.random.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        # The commonest words of a language are filler, which no search asks for.
        self.weights = list(itertools.accumulate(1 / (rank + 30) for rank in range(20_000)))
        self.stems = [f"{self.words(1).title()}_{number}" for number in range(articles)]

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(self.vocabulary, cum_weights=self.weights, k=count))

    def popular(self) -> str:
        return self.stems[int(len(self.stems) * self.random.random() ** 3)]

    def page(self, number: int) -> str:
        title = self.stems[number].replace("_", " ")
        lines = ["---", f"type: {TYPES[number % len(TYPES)]}", "kind: thing"]
        lines += [f'maker: "[[{self.popular()}]]"', "aliases:", f"  - Alias {number}", "---"]
        lines += [f"# {title}", ""]
        for index in range(SENTENCES):
            if index and index % 4 == 0:
                lines += [f"## {self.words(2).title()}", ""]
            link = f" with [[{self.popular()}]]" if index % 3 == 0 else ""
            lines += [f"The user {self.words(9)}{link}.[^{index // 4 + 1}]", ""]
        for label in range(1, NOTES + 1):
            lines += [f"## {self.words(3).title()}", ""]
            lines += [f"*2025-0{label}-01.* “{self.words(15)}?”[^{label}]", ""]
            lines += [f"> {self.words(20)}.", ">"]
            lines += [*(f"> {step}. {self.words(15)}." for step in (1, 2, 3, 4)), ""]
        lines += ["## References", ""]
        for label in (1, 2, 3):
            source = f"{self.random.randrange(len(self.stems)):012x}"
            link = f"[[sources/{source}|{self.words(3)}]]"
            lines.append(f"[^{label}]: `conv:{source}` (2025-0{label}-01, chatgpt) — {link}")
        return "\n".join(lines) + "\n"

    def chat(self, number: int) -> str:
        turns = [("user", 25), ("assistant", 100)] * (MESSAGES_PER_CHAT // 2)
        messages = [{"role": role, "content": self.words(length)} for role, length in turns]
        return json.dumps({"id": str(number), "messages": messages}) + "\n"


def store_stand_in_vectors(vault: Path) -> float:
    """Returns how many real vectors are made in a second."""
    model = load_settings().embedder
    encoder = Encoder(model_folder(model))
    with open_wiki(vault) as wiki:
        _, passages = wiki.index.passages()
    rows = np.random.default_rng(1).normal(size=(len(passages), encoder.size)) / encoder.size**0.5
    vectors = (row.tobytes() for row in rows.astype(np.float16))
    add_vectors(index_path(vault), model, dict(zip(passages, vectors, strict=True)))
    started, sample = time.perf_counter(), passages[:256]
    encoder.encode(sample)
    return round(len(sample) / (time.perf_counter() - started))


def time_transcripts(vault: Path, corpus: Corpus, messages: int, repeats: int) -> dict[str, object]:
    path = vault.with_name("chats.jsonl")
    path.write_text("".join(map(corpus.chat, range(messages // MESSAGES_PER_CHAT))))
    seconds = []
    with open_ledger(load_settings(vault=vault)) as pool, pool.connection() as conn:
        import_paths(pool, [path])
        for words in [corpus.words(3) for _ in range(repeats + 1)]:
            started = time.perf_counter()
            with open_wiki(vault) as wiki:
                assert search_ledger(conn, wiki, words, 10).transcripts
            seconds.append(time.perf_counter() - started)
    first, *rest = seconds
    return {"transcript_index_seconds": round(first, 1), "transcript_search": summary(rest)}


def summary(seconds: list[float]) -> dict[str, float]:
    return {
        "median_ms": round(statistics.median(seconds) * 1000, 1),
        "p95_ms": round(statistics.quantiles(seconds, n=20, method="inclusive")[-1] * 1000, 1),
    }


def time_command(vault: Path, *arguments: str) -> float:
    command = [sys.executable, "-m", "wikiwright", *arguments, "--vault", str(vault)]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


async def time_mcp(vault: Path, corpus: Corpus, repeats: int) -> dict[str, dict[str, float]]:
    def after_an_edit() -> dict[str, str]:
        number = corpus.random.randrange(len(corpus.stems))
        (vault / "articles" / f"{corpus.stems[number]}.md").write_text(corpus.page(number))
        return {"title": f"Alias {number}"}

    calls = {
        "mcp_read": ("read", lambda: {"title": corpus.popular().replace("_", " ")}),
        "mcp_query": ("query", lambda: {"conditions": [f"type={corpus.random.choice(TYPES)}"]}),
        "mcp_search": ("search", lambda: {"words": corpus.words(3)}),
        "mcp_context": ("context", lambda: {"question": f"Which {corpus.words(5)}?"}),
        "mcp_read_after_an_edit": ("read", after_an_edit),
    }
    arguments = ["-m", "wikiwright", "mcp", "--vault", str(vault)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    results = {}
    async with Client(server) as client:
        for name, (tool, make_arguments) in calls.items():
            seconds = []
            for asked in (make_arguments() for _ in range(repeats)):
                started = time.perf_counter()
                reply = await client.call_tool(tool, asked)
                seconds.append(time.perf_counter() - started)
                assert not reply.is_error, reply.content
            results[name] = summary(seconds)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=40)
    options = parser.parse_args()
    corpus = Corpus(options.articles)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKIWRIGHT_HOME"] = f"{folder}/home"
        # An installed program starts from cached bytecode, whatever this shell has set.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        vault = Path(folder, "vault")
        prepare_vault(vault)
        for number, stem in enumerate(corpus.stems):
            (vault / "articles" / f"{stem}.md").write_text(corpus.page(number), encoding="utf-8")
            (vault / "sources" / f"{number:012x}.md").write_text(f"# {corpus.words(3)}\n")
        results: dict[str, object] = {"articles": options.articles}
        results["first_index_seconds"] = round(time_command(vault, "recent"), 1)
        results["vectors_per_second"] = store_stand_in_vectors(vault)
        runs = range(max(options.repeats // 4, 2))
        results["cli_read"] = summary([time_command(vault, "read", "Alias 1") for _ in runs])
        results["cli_brief"] = summary([time_command(vault, "brief", "Alias 1") for _ in runs])
        results["cli_context"] = summary(
            [time_command(vault, "context", corpus.words(5)) for _ in runs]
        )
        results |= asyncio.run(time_mcp(vault, corpus, options.repeats))
        results |= time_transcripts(vault, corpus, options.messages, options.repeats)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
