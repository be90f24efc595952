"""`wikiwright discover`."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from wikiwright.amounts import counted
from wikiwright.cli.importing import enqueue_paths, print_report
from wikiwright.cli.options import json_option, vault_option
from wikiwright.cli.terminal import printable
from wikiwright.errors import WikiwrightError
from wikiwright.home import remember
from wikiwright.settings import load_settings
from wikiwright.transcripts.discovery import APPS, usual_places
from wikiwright.transcripts.estimate import Estimate
from wikiwright.transcripts.forks import without_repeats
from wikiwright.transcripts.reader import Reader, Selection

_ALL = "all"
_APP = click.Choice([*APPS, _ALL])


@dataclass(frozen=True)
class _Found:
    paths: list[Path]
    estimate: Estimate
    skipped: list[str]

    def as_json(self, app: str) -> dict[str, object]:
        return {
            "app": app,
            "paths": list(map(str, self.paths)),
            "conversations": self.estimate.conversations,
            "user_messages": self.estimate.user_messages,
            "model_calls": self.estimate.model_calls,
            "skipped": self.skipped,
        }


@click.command("discover")
@click.option(
    "--import", "to_import", multiple=True, type=_APP, metavar="APP", help="Import its chats now."
)
@click.option(
    "--watch", "to_watch", multiple=True, type=_APP, metavar="APP", help="Have the hub watch them."
)
@vault_option
@json_option
def discover_command(
    to_import: tuple[str, ...], to_watch: tuple[str, ...], vault: Path | None, as_json: bool
) -> None:
    """List the chats in the usual folders of coding agents and local chat apps.

    Nothing is imported unless you pick it. APP is a name from the list, or `all`; both options
    may be repeated. SpecStory's and Aider's histories are looked for in the current folder.
    """
    found = _survey({*to_import, *to_watch} or {_ALL})
    if not as_json:
        _show(found)
    if found and not (to_import or to_watch or as_json) and sys.stdin.isatty():
        choices = click.Choice(["import", "watch", "skip"])
        picks = {app: click.prompt(app, type=choices, default="skip") for app in found}
        to_import, to_watch = (
            tuple(app for app in picks if picks[app] == pick) for pick in ("import", "watch")
        )
    elif found and not (to_import or to_watch or as_json):
        click.echo("Nothing was imported. Pick with --import APP or --watch APP.")
    importing, watching = _paths(found, to_import), _paths(found, to_watch)
    if watching:
        _watch(watching, as_json)
    report = enqueue_paths(importing, vault) if importing else None
    if as_json:
        listed = [each.as_json(app) for app, each in found.items()]
        done = {"import": report and report.as_json(), "watching": list(map(str, watching))}
        click.echo(json.dumps({"found": listed, **done}))
    elif report:
        print_report(report)
        click.echo("`wikiwright run` or a hub does the work.")


def _survey(apps: set[str]) -> dict[str, _Found]:
    found = {}
    places = [place for place in usual_places() if apps & {place.app, _ALL}]
    for app in dict.fromkeys(place.app for place in places):
        paths = [place.path for place in places if place.app == app]
        reader, estimate = Reader(Selection()), Estimate()
        for conversation in without_repeats(reader.read(paths)):
            if conversation.messages:
                estimate.add(conversation)
        found[app] = _Found(paths, estimate, reader.skips.lines() + reader.notes)
    return found


def _show(found: Mapping[str, _Found]) -> None:
    if not found:
        click.echo("No chats are in the usual folders. Give an export to `wikiwright run`.")
    for app, each in found.items():
        fewest, most = each.estimate.model_calls
        click.echo(
            f"{app}: {counted(each.estimate.conversations, 'conversation')}, "
            f"{counted(each.estimate.user_messages, 'message')} of yours, "
            f"about {fewest:,} to {most:,} model calls"
        )
        for line in (*map(str, each.paths), *each.skipped):
            click.echo(printable(f"  {line}"))


def _paths(found: Mapping[str, _Found], apps: Sequence[str]) -> list[Path]:
    if absent := sorted(set(apps) - {*found, _ALL}):
        raise WikiwrightError(
            f"There is no folder of {absent[0]}'s in its usual place. Give its path to `enqueue`."
        )
    return [path for app, each in found.items() if {app, _ALL} & set(apps) for path in each.paths]


def _watch(paths: Sequence[Path], is_quiet: bool) -> None:
    if os.environ.get("WIKIWRIGHT_WATCH"):
        raise WikiwrightError(
            "WIKIWRIGHT_WATCH is set, and outranks what would be saved. Unset it, or add to it: "
            + ",".join(map(str, paths))
        )
    settings = load_settings()
    remember(settings.home, "watch", list(dict.fromkeys(map(str, [*settings.watch, *paths]))))
    if not is_quiet:
        click.echo(f"The hub watches {counted(len(paths), 'place')} from its next start.")
