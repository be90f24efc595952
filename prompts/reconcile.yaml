system: >-
  Two statements were made, the old one first. Answer outdated if the old one is no longer true,
  same if both say the same, and unrelated if both can stay.
question: "Old: {old}\nNew: {new}\nIs the old one outdated, same or unrelated?"
options: [outdated, same, unrelated]
positive: [outdated]
miss_cost: 0.3
examples:
  - {old: The user lives in Graz., new: The user's flat is in Linz., answer: outdated}
  - {old: The user likes jazz., new: The user likes opera., answer: unrelated}
  - {old: The user has a cat., new: The user owns a cat., answer: same}
  - {old: The user bought a Kobo in 2021., new: The user sold the Kobo., answer: unrelated}
  - {old: The user loves ramen., new: The user has gone off ramen., answer: outdated}
