"""The router's shortlist among 50,000 made-up names: how often it holds the right one, how fast."""

import json
import random
import statistics
import time
from collections import Counter

import click

from wikiwright.names import fold
from wikiwright.stages.route import NameIndex

_SYLLABLES = [onset + vowel for onset in "bdfghklmnprstvz" for vowel in "aeiou"]


def make_names(rng: random.Random, count: int) -> list[str]:
    """Products, each beside a near miss with another suffix; people; and topics."""

    def word() -> str:
        return "".join(rng.choices(_SYLLABLES, k=rng.randint(3, 4)))

    makers, first_names = ([word().title() for _ in range(300)] for _ in range(2))
    names: dict[str, str] = {}
    while len(names) < count:
        product = f"{rng.choice(makers)} {rng.choice('ACDKMRTZ')}{rng.randint(10, 9999)}"
        person = f"{rng.choice(first_names)} {word().title()}"
        for name in (
            product,
            product + rng.choice(["X", " Pro", " II"]),
            person,
            f"{word()} {word()}",
        ):
            names[fold(name)] = name
    return list(names.values())[:count]


def make_alias(rng: random.Random, name: str) -> tuple[str, str]:
    """A kind of alias, and the name written that way."""
    first, _, rest = name.partition(" ")
    slip = rng.randrange(1, len(first) - 1)
    forms = {
        "case and article": f"the {name.lower()}",
        "typing slip": f"{first[:slip]}{first[slip + 1 :]} {rest}",
    }
    if name.islower():
        forms["plural"] = f"{name}s"
    else:
        forms["first word dropped"] = rest
    if any(map(str.isdigit, rest)):
        forms["spaced model number"] = f"{first} {rest[0]} {rest[1:]}"
        forms["other brand name"] = f"Lineup {rest}"
    return rng.choice(sorted(forms.items()))


@click.command(help=__doc__)
@click.option("--names", "count", default=50_000)
@click.option("--lookups", default=2_000)
def main(count: int, lookups: int) -> None:
    rng, index = random.Random(1), NameIndex()
    names = make_names(rng, count)
    for name in names:
        index.add(name)
    asked, found, milliseconds = Counter[str](), Counter[str](), []
    for name in rng.sample(names, lookups):
        kind, alias = make_alias(rng, name)
        started = time.perf_counter()
        shortlist = index.shortlist(alias)
        milliseconds.append((time.perf_counter() - started) * 1000)
        asked[kind] += 1
        found[kind] += name in shortlist
    figures = {
        "names": count,
        "recall": round(found.total() / lookups, 3),
        "recall_by_kind": {kind: round(found[kind] / asked[kind], 3) for kind in sorted(asked)},
        "median_ms": round(statistics.median(milliseconds), 2),
        "p99_ms": round(statistics.quantiles(milliseconds, n=100)[-1], 2),
    }
    click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
