system: "Give short topic labels."
question: "Text: \"{text}\"\nWhat is its topic, in 4 to 10 words?"
max_tokens: 24
may_be_cut: true
stop: ["\n"]
examples:
  - text: "My fig tree is too tall. How do I prune it? And when should I feed it?"
    answer: Pruning and feeding a fig tree
  - text: which bus goes to the airport
    answer: Finding the bus to the airport
