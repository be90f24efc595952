"""Numbers, durations and lists, as people read them."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def listed(titles: list[str], most: int = 25) -> str:
    rest = len(titles) - most
    return "; ".join(titles[:most]) + (f"; and {rest:,} more" if rest > 0 else "")
