"""Times `inspect` and `enqueue` on generated ChatGPT exports. The last line is JSON.

python benchmarks/importing.py [--conversations 20000] [--megabytes 1000]

Each command is a fresh process with a throwaway home, so the times include starting Python and,
for `enqueue`, starting and stopping Postgres.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

SENTENCES = [
    "I repainted the shed last weekend and the second coat is still tacky.",
    "Which primer holds best on weathered larch?",
    "The café near the harbour lends out ladders — ask for Søren.",
    "Sand it lightly, wipe off the dust, and wait for a dry day.",
    "A thinner first coat soaks in further and lasts longer.",
    "The secret is to keep a wet edge while you work.",
    "My budget for the whole job is about 300.",
    "Oil-based finishes need a day or two between coats.",
]
MESSAGES_PER_CONVERSATION = 10


def conversations() -> Iterator[str]:
    generator = random.Random(0)

    def new_id() -> str:
        return str(uuid.UUID(int=generator.getrandbits(128)))

    started = 1_700_000_000
    while True:
        started += 600
        parent = new_id()
        mapping: dict[str, object] = {parent: {"id": parent, "parent": None, "message": None}}
        for position in range(MESSAGES_PER_CONVERSATION):
            role, length = ("assistant", 15) if position % 2 else ("user", 3)
            text = " ".join(generator.choices(SENTENCES, k=length))
            key = new_id()
            if generator.random() < 0.02:
                text += f"\n```\nDB_PASSWORD={key}\n```"
            message = {
                "id": key,
                "author": {"role": role},
                "create_time": started + position,
                "recipient": "all",
                "content": {"content_type": "text", "parts": [text]},
                "metadata": {},
            }
            mapping[key] = {"id": key, "parent": parent, "message": message}
            parent = key
        header = {"conversation_id": new_id(), "title": "Painting", "create_time": started}
        yield json.dumps({**header, "current_node": parent, "mapping": mapping})


def write_export(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(islice(conversations(), count)):
            file.write(("," if number else "[") + record)
        file.write("]")
    return path


def measure(home: Path, *arguments: object) -> tuple[float, int, list[str]]:
    """Seconds, peak megabytes, and the start of each line printed."""
    command = [sys.executable, "-m", "wikiwright", *map(str, arguments)]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("WIKIWRIGHT_") or name == "WIKIWRIGHT_PROGRAMS"
    }
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, env=environment | {"WIKIWRIGHT_HOME": str(home)}, stdout=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            raise SystemExit(f"{arguments[0]} failed")
        output.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return round(seconds, 1), usage.ru_maxrss * unit // 10**6, [line[:200] for line in output]


def enqueue(folder: Path, export: Path, outcome: str, count: int) -> tuple[float, int]:
    vault = folder / f"vault-{count}"
    seconds, megabytes, (line,) = measure(
        folder / "home", "enqueue", export, "--vault", vault, "--json"
    )
    if json.loads(line)[outcome] != count:
        raise SystemExit(f"Expected {count} {outcome}: {line}")
    print(f"enqueue, {count:,} {outcome}: {seconds} s, {megabytes} MB", flush=True)
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=20_000)
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    figures: dict[str, float] = {"conversations": options.conversations}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "conversations.json"
        # The first use installs and initialises Postgres, which is not what is measured.
        enqueue(folder, write_export(path, 1), "imported", 1)
        for label, count in (("_tenth", options.conversations // 10), ("", options.conversations)):
            write_export(path, count)
            seconds, megabytes = enqueue(folder, path, "imported", count)
            figures |= {f"enqueue{label}_seconds": seconds, f"enqueue{label}_peak_mb": megabytes}
        figures["unchanged_seconds"], _ = enqueue(folder, path, "unchanged", options.conversations)
        bytes_each = path.stat().st_size / options.conversations
        for label, size in (("_tenth", options.megabytes / 10), ("", options.megabytes)):
            count = int(size * 10**6 / bytes_each) + 1
            write_export(path, count)
            seconds, megabytes, lines = measure(folder / "home", "inspect", path, "--json")
            if len(lines) != count:
                raise SystemExit(f"Expected {count} conversations, got {len(lines)}")
            print(f"inspect, {size:,.0f} MB: {seconds} s, {megabytes} MB", flush=True)
            figures |= {f"inspect{label}_seconds": seconds, f"inspect{label}_peak_mb": megabytes}
        figures["export_mb"] = round(path.stat().st_size / 10**6)
    for command in ("enqueue", "inspect"):
        ratio = figures[f"{command}_seconds"] / figures[f"{command}_tenth_seconds"]
        figures[f"{command}_tenfold_ratio"] = round(ratio, 1)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
