"""A small vault with something of every kind in it, and somebody else's bundle."""

from tests.okf.files import write
from tests.vault.builders import Wiki, add, edit, month
from wikiwright.vault.record.edits import Describe, Repeat, SetField, Supersede
from wikiwright.vault.record.stored import Review

OWN_PAGE = """\
---
rating: 4
fits: "[[Kettle]]"
---
Mine.[^x] See [[Kettle#Parts|its parts]], [[Nowhere]] and `[[code]]`. ![[mug 1.png]]

| Pot | Use |
|---|---|
| [[Osk_Filter\\|Osk]] | tea |

[^x]: A note.
"""

BUNDLE = {
    "index.md": '---\nokf_version: "0.2"\n---\n# All\n\n* [Ovens](ovens/)\n',
    "log.md": "# Log\n\n## 2026-02-01\n* **Creation**: The first draft.\n",
    "checks/heat.py": "print('never run')\n",
    "ovens/deck.md": """\
---
type: Oven
title: "Deck oven: bay 2"
tags: [bakery, heat]
status: deprecated
generated: { by: human:ada, at: 2026-02-01T08:00:00Z }
verified: { by: human:ben, at: 2026-02-02T08:00:00+01:00 }
attester: { resource: checks/heat.py }
house_rules:
  - { never: "```steam```", unless: [rye, 3] }
sources:
  - { id: manual, resource: "https://example.org/m.pdf", title: The manual }
---

# Use

It bakes [rye](../breads/rye-loaf.md#Steps) and [buns](buns.md).[^manual] [Check](/checks/heat.py).

## Limits

```sh
# not a heading, nor [a link](../breads/rye-loaf.md)
```

[^manual]: The manual
""",
    "breads/rye-loaf.md": """\
\ufeff---\r
{type: Recipe, timestamp: '2025-05-28T22:53:05+00:00', flour: &f [rye], dusting: *f}\r
---\r
# Steps\r
\r
Bake it in the [oven](/ovens/deck.md "Bay 2").\r
\r
# Citations\r
- https://example.org/rye\r
""",
}


def household(root):
    wiki = Wiki(root)
    wiki.land(
        edit("Osk Filter", add("o", "The Osk Filter lasts a month.", chat="c2", when=2)),
        edit("Index", add("i", "The user keeps an Index of [teas] at 5% *strength*.", chat="c3")),
        edit("Ada", add("p", "Ada bakes.", chat="c3", tier="human-reviewed")),
        edit(
            "Kettle",
            Describe(type="appliance", aliases=("Brannock",)),
            add("a", "The user owns the Kettle."),
            add("b", "It had no filter.", "Parts", position=1),
            add("c", "It takes an Osk Filter.", "Parts", chat="c2", when=2),
            add("d", "It is fitted with an Osk Filter.", "Parts", chat="c3", when=3),
            add(
                "e", "The lid comes off.", "Parts", position=2, role="assistant", tier="unverified"
            ),
            add("f", "It hides a secret.", "Parts", position=3, quotes=("my secret",)),
            add("g", "It is for sale.", position=4),
            Repeat(claim="d", kept="c"),
            Supersede(claim="b", by="c", until=month(2)),
            SetField(field="filter", value="Osk Filter", claim="c"),
            SetField(field="status", value="for sale", claim="g"),
        ),
    )
    wiki.replace("Kettle", " It hides a secret.[^1]", "")
    wiki.replace("Kettle", "It is for sale.", "It is up for sale.")
    wiki.replace("Kettle", "## History", "## Notes\n\nDescale it in May.\n\n## History")
    write(root, {"articles/Old mug.md": OWN_PAGE, "Pictures/mug 1.png": b"\x89PNG\xff"})
    with wiki.source("c2").open("a") as source:
        source.write("\nA good chat.\n")
    wiki.look()
    with wiki.writer.changing() as change:
        change.decide(reviews={"s-p": Review(verdict="promoted", by="sam", at=month(4))})
        wiki.writer.commit(change, "Review")
    return wiki
