"""Reading JSON in which any field may be missing, null or of another type."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]

# Marks a time that names no zone. It is the day and hour of its writer's clock, wherever that was.
AS_WRITTEN = timezone(timedelta(0), "as written")

_NUMBER = re.compile(r"\d{9,}(?:\.\d+)?")
# As seconds this is the year 5138; as milliseconds, 1973.
_LARGEST_SECONDS = 1e11
_WORD_CHARACTERS = 100
TEXT_BLOCKS = ("text", "input_text", "output_text", "")


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def record_in(text: object) -> Record:
    """Tools' arguments and results are often JSON inside a string."""
    with suppress(ValueError, RecursionError):
        return as_record(json.loads(text) if isinstance(text, str) else text)
    return {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_records(value: object) -> list[Record]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_word(value: object) -> str:
    """A role or a type, however it was cased or spaced."""
    if not isinstance(value, str):
        return ""
    return unicodedata.normalize("NFKC", value[:_WORD_CHARACTERS]).casefold().strip(" .:")


def as_id(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def as_time(value: object) -> datetime | None:
    """An ISO time, or seconds or milliseconds since 1970."""
    if isinstance(value, datetime):
        return value
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            if not _NUMBER.fullmatch(value.strip()):
                return zoned(datetime.fromisoformat(value.strip()))
            value = float(value)
        if isinstance(value, int | float) and value > 1:
            return datetime.fromtimestamp(value / 1000 if value > _LARGEST_SECONDS else value, UTC)
    return None


def zoned(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=AS_WRITTEN)


def text_blocks(content: object) -> list[str]:
    """The words in a message's content: a string, or a list of strings and typed blocks."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, str):
            texts.append(block)
        elif (
            isinstance(block, dict)
            and as_word(block.get("type")) in TEXT_BLOCKS
            and not block.get("thought")
        ):
            texts.append(as_text(block.get("text")) or as_text(block.get("value")))
    return [text for text in texts if text]


def content_text(content: object) -> str:
    return content if isinstance(content, str) else "\n\n".join(text_blocks(content))
