"""Writes the reference pages that come from the code: `uv run python docs/generate.py`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from wikiwright.cli.app import GROUPS, main
from wikiwright.settings import Settings
from wikiwright.tasks import pipeline

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/generate.py. Change the code, and run that. -->"
# An option that this many commands have, word for word, is described once.
SHARED_BY = 3
# Click adds the bounds of a number to its help, in a notation of its own.
_RANGE = re.compile(r"(; )?(\d+<=?)?x[<>]=?\d+")
_PLAIN_VALUE = re.compile(r" (TEXT|(INTEGER|FLOAT)( RANGE)?)$")

SETTINGS = """# Settings

An option beats an environment variable, which beats `config.toml` in the home. The variable for
`threads` is `WIKIWRIGHT_THREADS`, and so on. In a variable, separate a list's items with commas.

```toml
version = 1
vault = "~/wiki"
me = ["Ada", "Ada Byron"]
mains_only = true
```

Unless you give their URLs, a command that needs Postgres or Redis starts a private one, on loopback
with a generated password, and the last command to end stops it. What earns a page is
[policy](articles.md#policy), which lives in the vault."""

STEPS = """# Stages

These are the names in `--stage` and `status`, each with what it takes, what it gives, and the files
in `prompts/` that it asks. [Architecture](../architecture.md) follows a chat through them."""


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def bullets(items: Iterable[str], indent: str = "") -> str:
    return "\n".join(f"{indent}- {item}" for item in items)


def walk(parent: click.Context, names: Iterable[str]) -> Iterator[click.Context]:
    """The commands that do something, and not the groups that only hold others."""
    assert isinstance(parent.command, click.Group)
    for name in names:
        if (command := parent.command.get_command(parent, name)) and not command.hidden:
            context = click.Context(command, parent, info_name=name)
            if not isinstance(command, click.Group) or command.invoke_without_command:
                yield context
            if isinstance(command, click.Group):
                yield from walk(context, command.list_commands(context))


def options(context: click.Context) -> list[tuple[str, str]]:
    flags = (param for param in context.command.params if isinstance(param, click.Option))
    records = (flag.get_help_record(context) for flag in flags)
    return [
        (_PLAIN_VALUE.sub(" VALUE", record[0]), _RANGE.sub("", record[1]).removesuffix("[]"))
        for record in records
        if record
    ]


def described(option: tuple[str, str]) -> str:
    return f"`{option[0]}` {' '.join(option[1].split())}".strip()


def entry(context: click.Context, shared: list[tuple[str, str]]) -> str:
    command, taken = context.command, options(context)
    arguments = [
        piece
        for piece in command.collect_usage_pieces(context)
        if piece != "[OPTIONS]" and not isinstance(command, click.Group)
    ]
    also = [f"[{option[0].split()[0]}]" for option in taken if option in shared]
    usage = " ".join([context.command_path.removeprefix("wikiwright "), *arguments, *also])
    summary = " ".join((command.help or "").replace("\b", "").split())
    own = bullets((described(option) for option in taken if option not in shared), "  ")
    return f"**`{usage}`** {summary}\n{own}".rstrip()


def commands() -> Iterator[str]:
    root = click.Context(main, info_name="wikiwright")
    groups = {title: list(walk(root, names.split())) for title, names in GROUPS.items()}
    uses = Counter(o for group in groups.values() for context in group for o in options(context))
    shared = [option for option, count in uses.items() if count >= SHARED_BY]
    yield "# Commands"
    yield "Many commands share these options, and show them in brackets."
    yield bullets(map(described, shared))
    for title, contexts in groups.items():
        yield f"## {title}"
        yield bullets(entry(context, shared) for context in contexts)


def settings() -> Iterator[str]:
    def shown(default: object) -> str:
        return f"`{json.dumps(default)}`" if isinstance(default, str | int | float) else ""

    fields = Settings.model_fields.items()
    yield SETTINGS
    yield table(
        ("Setting", "Default", "Meaning"),
        ((f"`{name}`", shown(field.default), field.description or "") for name, field in fields),
    )


def steps() -> Iterator[str]:
    def names(words: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in words)

    def line(name: str, step: pipeline.Step) -> str:
        asks = f" ({names(step.asks.split())})" if step.asks else ""
        return f"**`{name}`**: {step.takes} → {step.yields}{asks}"

    yield STEPS
    for title, part in {
        "Reading": pipeline.READING,
        "Notes": pipeline.NOTING,
        "Filing": pipeline.FILING,
        "The librarian": pipeline.LIBRARIAN,
    }.items():
        yield f"## {title}"
        yield bullets(line(name, step) for name, step in part.items())


def pages() -> dict[Path, str]:
    return {
        REFERENCE / f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (commands, settings, steps)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
