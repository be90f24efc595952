system: "Answer Yes or No."
question: "{text}\nDoes the {name} belong to the user now?"
miss_cost: 3
examples:
  - text: "The user picked up a Brompton for £1,200."
    name: Brompton
    answer: Yes
  - text: The user's cousin bought a Fiat Panda.
    name: Fiat Panda
    answer: No
  - text: The user gave the Kobo away.
    name: Kobo
    answer: No
  - text: The user's van won't start.
    name: van
    answer: Yes
  - text: The user plans to buy a kayak.
    name: kayak
    answer: No
cases:
  - text: The user owns a Singer 4423.
    name: Singer 4423
    answer: Yes
  - text: The user ended up buying a used Jetta.
    name: Jetta
    answer: Yes
  - text: The user's Roland overheated.
    name: Roland
    answer: Yes
  - text: The user just bought a Makita drill.
    name: Makita drill
    answer: Yes
  - text: The user got a Lamy as a gift.
    name: Lamy
    answer: Yes
  - text: The user sold the piano.
    name: piano
    answer: No
  - text: The user's sister owns a Vespa.
    name: Vespa
    answer: No
  - text: The user is not buying a Tesla.
    name: Tesla
    answer: No
  - text: The user wants to get a Vitamix.
    name: Vitamix
    answer: No
  - text: The user doesn't have the tent any more.
    name: tent
    answer: No
  - text: The user bought a case for a borrowed cello.
    name: cello
    answer: No
