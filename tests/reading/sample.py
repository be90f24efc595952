"""A small vault, written by the real committer."""

from tests.vault.builders import Wiki, add, edit, month
from wikiwright.vault.record.edits import Describe, SetField, Supersede


def sample_wiki(root) -> Wiki:
    wiki = Wiki(root)
    wiki.land(
        edit(
            "Shimano Alfine",
            add("hub", "The Shimano Alfine has eight gears.", chat="hub"),
            add("oil", "The Shimano Alfine needs an oil bath every spring.", "Care", chat="oil"),
            Describe(type="component", aliases=("Alfine",)),
        ),
        edit(
            "Ines",
            add("ines", "Ines is the user's neighbour.", chat="ines"),
            Describe(type="person", kind="person"),
        ),
        edit("Oolong", add("tea", "The user's favourite tea is Oolong.", chat="tea")),
    )
    wiki.land(
        edit(
            "Surly Troll",
            add(
                "own",
                "The Surly Troll is the user's commuting bicycle.",
                chat="bike",
                quotes=("I ride my Surly Troll to work",),
            ),
            add("old", "The user parks the Surly Troll in the hall.", "Storage", chat="bike"),
            add(
                "new",
                "The user parks the Surly Troll in the shed of Ines.",
                "Storage",
                chat="shed",
                when=6,
                quotes=("It lives in Ines's shed now",),
            ),
            add("fit", "The user fitted an Alfine.", "Parts", chat="bike", quotes=("Alfine's on",)),
            Supersede(claim="old", by="new", until=month(6)),
            Describe(type="bicycle", aliases=("Troll",)),
            SetField(field="drivetrain", value="Shimano Alfine", claim="fit"),
            SetField(field="owned", value=True, claim="own"),
        )
    )
    return wiki
