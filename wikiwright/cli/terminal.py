"""Text for a terminal."""

import click

from wikiwright.amounts import counted, duration
from wikiwright.inference.engine import Usage


def model_cost(usage: Usage) -> str:
    return (
        f"{counted(usage.calls, 'call')}, {usage.prompt_tokens:,} prompt tokens "
        f"({usage.cached_tokens:,} cached), {usage.output_tokens:,} output tokens, "
        f"{duration(usage.seconds)}"
    )


def printable(text: str) -> str:
    """Someone else's text as one line that can't steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[:1]))
