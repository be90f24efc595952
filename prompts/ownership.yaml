system: >-
  Answer has if the sentence shows that the user has the thing now, gone if they have parted with
  it, and otherwise unknown.
question: "{text}\n{name}: has, gone or unknown?"
options: [has, gone, unknown]
positive: [has, gone]
miss_cost: 0.5
examples:
  - {text: "The user picked up a Brompton for £1,200.", name: Brompton, answer: has}
  - {text: The user's cousin bought a Fiat Panda., name: Fiat Panda, answer: unknown}
  - {text: The user gave the Kobo away., name: Kobo, answer: gone}
  - {text: The user's Transit won't start., name: Transit, answer: has}
  - {text: The user plans to buy a Vespa., name: Vespa, answer: unknown}
