"""Numbers and durations, as people read them."""

import click

from wikiwright.inference.engine import Usage


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def model_cost(usage: Usage) -> str:
    return (
        f"{counted(usage.calls, 'call')}, {usage.prompt_tokens:,} prompt tokens "
        f"({usage.cached_tokens:,} cached), {usage.output_tokens:,} output tokens, "
        f"{duration(usage.seconds)}"
    )


def printable(text: str) -> str:
    """Someone else's text as one line that can't steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def listed(titles: list[str], most: int = 25) -> str:
    rest = len(titles) - most
    return "; ".join(titles[:most]) + (f"; and {rest:,} more" if rest > 0 else "")


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[:1]))
