system: >-
  Answer Yes if the statement tells of one small thing that happened, and that could happen again on
  another day. Answer No for a habit, a plan, a state, or a change that lasts.
question: "{text}\nIs it one passing event?"
examples:
  - {text: The user paid 9 euros for a car wash today., answer: "Yes"}
  - {text: The user moved to Linz last week., answer: "No"}
  - {text: The user jogs every evening., answer: "No"}
  - {text: The user skated 12 laps., answer: "Yes"}
  - {text: The user has an interview tomorrow., answer: "No"}
