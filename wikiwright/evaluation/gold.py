"""The gold file. Patterns are regular expressions, matched in any case."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from wikiwright.errors import WikiwrightError


def _compile(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except (re.error, TypeError) as error:
        raise ValueError(f"not a pattern: {error}") from error


Pattern = Annotated[re.Pattern[str], BeforeValidator(_compile)]


class Fact(BaseModel):
    article: Pattern
    says: Pattern
    # Part of the title of the conversation that it must cite.
    source: str = ""
    negative: bool = False
    history_ok: bool = False


class Value(BaseModel):
    article: Pattern
    key: Pattern
    value: Pattern


class Labelled(BaseModel):
    """What each stage should find in one conversation."""

    title: str
    # The positions, from 0, of the messages that open a new topic.
    boundaries: list[int] = []
    # Each name as typed, with the thing that it stands for.
    names: dict[str, str] = {}
    # For a thing, the headings that this conversation should add to. The lead's is "lead".
    sections: dict[str, list[Pattern]] = {}


class Gold(BaseModel):
    articles: dict[str, Pattern] = {}
    no_articles: list[Pattern] = []
    facts: list[Fact] = []
    stale: list[Fact] = []
    false: list[Pattern] = []
    infobox: list[Value] = []
    conversations: list[Labelled] = []


def load_gold(data: Path) -> Gold:
    path = data / "gold.json" if data.is_dir() else data
    try:
        return Gold.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, ValidationError) as error:
        raise WikiwrightError(
            f"{path} is not a gold file; docs/reference/scoring.md gives the format. {error}"
        ) from error
