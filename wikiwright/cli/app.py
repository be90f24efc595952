"""The `wikiwright` command. A subcommand's module is imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from wikiwright.access import OTHERS, umask
from wikiwright.cli.options import USUAL_UMASK
from wikiwright.errors import WikiwrightError

# Module in this package -> the commands it defines, as functions named `<command>_command`.
_MODULES = {
    "run": ("run",),
    "importing": ("inspect", "enqueue"),
    "discover": ("discover",),
    "processes": ("hub", "worker"),
    "status": ("status",),
    "failures": ("failed", "retry"),
    "control": ("pause", "resume", "cancel"),
    "doctor": ("doctor",),
    "service": ("service",),
    "check": ("check",),
    "review": ("review",),
    "why": ("why",),
    "forget": ("forget",),
    "undo": ("undo",),
    "safekeeping": ("backup", "restore", "mend"),
    "curate": ("merge", "unmerge", "redo", "reindex"),
    "refile": ("fold", "move", "mark"),
    "reading": ("read", "search", "query", "links", "recent", "context"),
    "briefing": ("brief", "changes"),
    "entries": ("remember", "correct", "entries"),
    "index": ("index",),
    "ask": ("ask",),
    "mcp": ("mcp",),
    "connect": ("connect",),
    "wikify": ("wikify", "split", "talk"),
    "exchange": ("export", "import", "adopt"),
    "evaluate": ("eval",),
    "bench": ("bench",),
    "adapter": ("adapter",),
}
_MODULE_OF = {command: module for module, commands in _MODULES.items() for command in commands}

# As the help lists them.
GROUPS = {
    "Every day": "run status search read context connect",
    "Bring chats in": "discover inspect enqueue",
    "Look things up": "ask brief why query links recent changes",
    "Put things right": "remember correct entries review move merge unmerge fold split mark "
    "undo forget talk",
    "Keep it running": "hub worker service pause resume cancel failed retry doctor mcp",
    "Look after the vault": "backup restore check mend wikify redo reindex index export "
    "import adopt",
    "Measure and train": "eval bench adapter",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*" ".join(GROUPS.values()).split(), *_MODULE_OF]))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULE_OF))
        for heading, names in GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names.split()))
            # A whole first sentence, wrapped, says more than the half that would fit a line.
            rows = [(f"{each.name:{width}}", each.get_short_help_str(200)) for each in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        module = import_module(f"wikiwright.cli.{_MODULE_OF[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Whatever a command or its children write may hold the owner's chats.
        ctx.meta[USUAL_UMASK] = ctx.with_resource(umask(OTHERS))
        try:
            return super().invoke(ctx)
        except WikiwrightError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup)
@click.version_option(package_name="wikiwright")
def main() -> None:
    """Turn your AI-chat history into your own cited wiki.

    Begin with `wikiwright run EXPORT --vault DIR`. `wikiwright COMMAND --help` has the options.
    """
