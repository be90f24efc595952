"""Dates in statements. The model marks a relative time, as in "[-1 day]"; code works it out."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MARKER = re.compile(
    r"(?P<before>(?:^| )(?:for|by|until|since|from|before|after)(?= \[))?(?P<gap> ?)"
    r"\[(?:today|(?P<count>[-+]\d{1,3}) (?P<unit>day|week|month|year)s?"
    rf"|(?P<way>last|next) (?P<weekday>{'|'.join(_WEEKDAYS)}))\]",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(?P<gap> ?)\[(?P<words>[^][]{1,40})\]")
_AS_OF = re.compile(r" \((?:as of \d{4}-\d\d|said on \d{4}-\d\d-\d\d)\)")
_PREPOSITION = re.compile(r"^(?:on|in) ")


def with_dates(text: str, said: datetime | None) -> str:
    """In an undated chat a time stays relative, and says to what."""

    def worded(marker: re.Match[str]) -> str:
        time = _date(marker, said.date()) if said else _relative(marker)
        if marker["before"]:
            return f"{marker['before']} {_PREPOSITION.sub('', time)}"
        return marker["gap"] + time

    return _MARKER.sub(worded, text)


def with_known_markers(text: str, source: str) -> str:
    """A marker of the model's own making becomes the source's words, or else goes."""

    def mended(found: re.Match[str]) -> str:
        if _MARKER.fullmatch(found[0]) or found[0].lstrip() in source:
            return found[0]
        is_said = found["words"].casefold() in source.casefold()
        return found["gap"] + found["words"] if is_said else ""

    return _BRACKETED.sub(mended, text).lstrip(", ")


def without_markers(text: str) -> str:
    return _MARKER.sub("", text).lstrip(", ")


def as_of(text: str, said: datetime | None) -> str:
    """Says when a plan held."""
    return f"{text.removesuffix('.')} (as of {said:%Y-%m})." if said else text


def said_on(text: str, said: datetime) -> str:
    return f"{text.removesuffix('.')} (said on {said:%Y-%m-%d})."


def undated(text: str) -> str:
    return _AS_OF.sub("", text)


def local(time: datetime | None, offset_seconds: int) -> datetime | None:
    """As its speaker's clock showed it, whichever machine asks."""
    return time and time.astimezone(timezone(timedelta(seconds=offset_seconds)))


def moment(date: datetime | None) -> float:
    """Undated counts as earliest, so that it never displaces anything dated."""
    if date is None:
        return float("-inf")
    return (date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()


def _date(marker: re.Match[str], today: date) -> str:
    if marker["weekday"]:
        way = 1 if marker["way"].lower() == "next" else -1
        days = way * (_WEEKDAYS.index(marker["weekday"].lower()) - today.weekday()) % 7 or 7
        return f"on {today + timedelta(way * days)}"
    count = int(marker["count"] or 0)
    match (marker["unit"] or "day").lower():
        case "day":
            return f"on {today + timedelta(count)}"
        case "week":
            return f"in the week of {today + timedelta(7 * count - today.weekday())}"
        case "month":
            year, month = divmod(12 * today.year + today.month - 1 + count, 12)
            return f"in {year}-{month + 1:02}"
    return f"in {today.year + count}"


def _relative(marker: re.Match[str]) -> str:
    if marker["weekday"]:
        side = "after" if marker["way"].lower() == "next" else "before"
        return f"on the {marker['weekday'].capitalize()} {side} the chat"
    if not (count := int(marker["count"] or 0)):
        return "on the day of the chat"
    unit = marker["unit"].lower() + ("s" if abs(count) > 1 else "")
    return f"{abs(count)} {unit} {'after' if count > 0 else 'before'} the chat"
