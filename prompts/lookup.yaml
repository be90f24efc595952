system: >-
  Answer Yes if the words name a subject that someone would look up in an encyclopedia. Answer No if
  they are everyday words that name no subject.
question: "{name}\nIs this a subject to look up?"
examples:
  - {name: cloud seeding, answer: "Yes"}
  - {name: a few examples, answer: "No"}
  - {name: Meanwhile, answer: "No"}
  - {name: Estonia, answer: "Yes"}
