system: >-
  Give a short, general heading under which an article would file the sentence.
question: "{text}"
max_tokens: 12
may_be_cut: true
stop: ["\n"]
examples:
  - text: The van won't start in the cold.
    answer: Problems
  - text: The user paid £400 for the Bosch.
    answer: Ownership
  - text: The Kobo has a 6-inch screen.
    answer: Features
  - text: The user commutes on the Brompton.
    answer: Use
  - text: The user has gone off ramen.
    answer: Opinions
  - text: The user will repaint the shed in May.
    answer: Plans
  - text: The user ported Ledgerly to Swift.
    answer: Changes
