"""Writes the reference pages that come from the code: `uv run python docs/generate.py`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from wikiwright.cli.app import GROUPS, main
from wikiwright.settings import Settings
from wikiwright.tasks import pipeline
from wikiwright.workers.stage_words import STAGE_WORDS

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/generate.py. Change the code, and run that. -->"
# An option that this many commands have, word for word, is described once.
SHARED_BY = 20

COMMANDS = """# Commands

`wikiwright COMMAND --help` explains a command and each of its options. Most commands take these
two, which are not repeated below."""

TERMS = """The summaries use a few words of wikiwright's own. The *vault* is the wiki's folder, and
the *ledger* is its database of transcripts and jobs. A *claim* is a fact or note with its evidence,
a *draft* is a statement that failed its check, and a *held topic* is a subject that has no page
yet. The *librarian* is [the pass that tidies pages](articles.md#the-librarian), and *signals* are
its questions for you. On a hub, the *dispatcher* hands out jobs and the *committer* writes the
vault."""

SETTINGS = """# Settings

```toml
version = 1
vault = "~/wiki"
me = ["Ada", "Ada Byron"]
mains_only = true
```

Settings go in `config.toml` in wikiwright's *home* folder. An environment variable such as
`WIKIWRIGHT_THREADS` overrides the file, and an option overrides both. In a variable, separate a
list's items with commas.

wikiwright starts and stops a private Postgres and Redis, unless you give the URLs of your own."""

STEPS = """# Stages

A stage is one kind of job, as named in `status` and `--stage`. Each is listed with the files in
`prompts/` that it uses. [Architecture](../architecture.md) follows a chat through them, and
`tasks/pipeline.py` says what each takes and gives."""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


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
    """Each one's long flag, and its help."""
    flags = (param for param in context.command.params if isinstance(param, click.Option))
    return [(max(flag.opts, key=len), flag.help or "") for flag in flags if not flag.hidden]


def entry(context: click.Context, shared: list[tuple[str, str]]) -> str:
    command = context.command
    arguments = [
        piece
        for piece in command.collect_usage_pieces(context)
        if piece != "[OPTIONS]" and not isinstance(command, click.Group)
    ]
    usage = " ".join([context.command_path.removeprefix("wikiwright "), *arguments])
    own = " ".join(option[0] for option in options(context) if option not in shared)
    summary = command.get_short_help_str(200)
    return f"**`{usage}`** {summary}" + (f" (`{own}`)" if own else "")


def commands() -> Iterator[str]:
    root = click.Context(main, info_name="wikiwright")
    groups = {title: list(walk(root, names.split())) for title, names in GROUPS.items()}
    uses = Counter(o for group in groups.values() for context in group for o in options(context))
    shared = [option for option, count in uses.items() if count >= SHARED_BY]
    yield COMMANDS
    yield bullets(f"`{flag}` {meaning}" for flag, meaning in shared)
    yield TERMS
    for title, contexts in groups.items():
        yield f"## {title}"
        yield bullets(entry(context, shared) for context in contexts)


def settings() -> Iterator[str]:
    def shown(default: object) -> str:
        return f" (`{json.dumps(default)}`)" if isinstance(default, str | int | float) else ""

    yield SETTINGS
    yield "## Every setting, with its default"
    yield bullets(
        f"**`{name}`**{shown(field.default)}: {field.description}"
        for name, field in Settings.model_fields.items()
    )


def steps() -> Iterator[str]:
    def line(name: str, step: pipeline.Step) -> str:
        asks = ", ".join(f"`{prompt}`" for prompt in step.asks.split())
        return f"**`{name}`**: {STAGE_WORDS[name]}" + (f" ({asks})" if asks else "")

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
