"""A section becomes an article."""

import re

from tests.vault.builders import add, claim, edit
from wikiwright.ledger.knowledge import entities
from wikiwright.vault.record.edits import AddClaim, Describe, Supersede
from wikiwright.vault.why import find_record, why
from wikiwright.workers.committer.curation import Merge
from wikiwright.workers.committer.upkeep import Settle

TENT = [
    "The user pitched a Harrow Dome 2 in Wales.",
    "Rain never got into the Harrow Dome 2.",
    "Its poles bent in a gale.",
    "A zip on the Dome 2 sticks.",
    "Two people fit in it.",
    "Mould grew on the Harrow Dome 2.",
]
WRITTEN = """\
# Kit

My outdoor things.[^1]

## Tent

{tent}

## Stove

A gas stove.[^4]

## References

[^1]: Notebook, page 1
[^2]: Notebook, page 2
[^3]: `conv:0a1b2c3d` (2024-05-01, chatgpt)
[^4]: Notebook, page 4
"""


def gear(desk, heading, texts):
    desk.write_no_prose()
    said = [
        add(f"t{n}", text, heading, chat=f"c{n + 1}", when=n % 12 + 1, position=n, subject="Kit")
        for n, text in enumerate(texts)
    ]
    opening = add("a", "The user keeps their Kit in the loft.", chat="c0", subject="Kit")
    other = add("b", "A stove came from a cousin.", "Cooking", chat="c0", position=1, subject="Kit")
    desk.land(edit("Kit", Describe(type="topic", kind="domain"), opening, other, *said))


def cited(page):
    return set(re.findall(r"`conv:(\w+)`", page))


def test_a_section_on_one_product_moves_with_its_citations_and_history(desk):
    gear(desk, "Shelter", TENT)
    desk.land(edit("Kit", Supersede(claim="t1", by="t5", until=None)))
    desk.edit_policy("Upkeep", "specific_section: 5", "specific_section: 4")
    before = cited(desk.page("Kit"))

    assert desk.wikify().done["split"] == 1

    parent, child = desk.text("Kit"), desk.text("Harrow_Dome_2")
    assert "*Main article: [[Harrow_Dome_2|Harrow Dome 2]]*\n\nThe user pitched a" in parent
    assert cited(parent) == {"c0", "c1"} and cited(parent) | cited(child) == before
    assert "- Formerly: Rain never got into" in child
    record = find_record(desk.root, "Harrow Dome 2")
    assert why(record, "zip")[0].claims[0].quotes == ("Said for t3",)
    assert entities.entity_named(desk.conn, "harrow dome 2") == record.entity
    assert {f"t{n}" for n in range(len(TENT))} <= record.claims.keys()


def test_an_outgrown_section_takes_its_later_claims_along(desk):
    gear(desk, "Problems", [f"Strap {n} broke." for n in range(15)])
    desk.wikify()
    late = claim("late", "A bottle leaks.", chat="c1", when=12, position=99, subject="Kit")

    desk.land(edit("Kit", AddClaim(claim=late, heading="Problems")))

    assert "A bottle leaks." in desk.page("Kit_(Problems)")
    assert "bottle" not in desk.page("Kit")


def test_merging_a_child_back_is_final(desk):
    gear(desk, "Shelter", TENT)
    desk.wikify()

    desk.ask(Merge(source=find_record(desk.root, "Harrow Dome 2").entity, target="Kit"))
    desk.wikify()

    page = desk.text("Kit")
    assert desk.stems() == ["Kit"] and "Main article" not in page
    assert [page.count(text) for text in TENT] == [1] * len(TENT)


def write_by_hand(desk):
    tent = " ".join(f"{text}[^{2 if n == 0 else 3}]" for n, text in enumerate(TENT))
    desk.path("Kit").write_text(WRITTEN.format(tent=tent))
    desk.wikify()
    assert desk.page("Kit") == WRITTEN.format(tent=tent)
    return find_record(desk.root, "Kit")


def test_the_owners_text_moves_only_once_they_name_the_article(desk):
    record = write_by_hand(desk)
    talk = desk.root / "Talk" / "Kit.talk.md"
    assert "wikiwright split '--title=Harrow Dome 2' Kit Tent" in talk.read_text()

    desk.wikify(record.entity)

    parent, child = desk.page("Kit"), desk.page("Harrow_Dome_2")
    assert all(text in child for text in TENT) and not talk.exists()
    assert "type: appliance" in child
    assert child.endswith("[^1]: Notebook, page 2\n[^2]: `conv:0a1b2c3d` (2024-05-01, chatgpt)\n")
    assert f"{TENT[0]}[^2]\n\n## Stove\n\nA gas stove.[^3]" in parent
    assert parent.endswith("[^2]: Notebook, page 2\n[^3]: Notebook, page 4\n")


def test_a_dismissed_split_stays_dismissed(desk):
    record = write_by_hand(desk)
    desk.ask(Settle(entity=record.entity, signal=record.signals[0].id))

    desk.replace("Kit", "Two people fit in it.", "Two people fit in it. So does a dog.")
    desk.wikify()
    desk.wikify(record.entity)

    assert desk.stems() == ["Kit"] and not (desk.root / "Talk" / "Kit.talk.md").exists()
