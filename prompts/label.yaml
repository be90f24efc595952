system: >-
  Give the topic of the text as a label of 4 to 10 words.
question: "{text}"
max_tokens: 24
stop: ["\n"]
examples:
  - text: "My fig tree is too tall. How do I prune it? And when should I feed it?"
    answer: Pruning and feeding a fig tree
  - text: which bus goes to the airport
    answer: Finding the bus to the airport
