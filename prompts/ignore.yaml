system: >-
  Is the text about the topic? Answer Yes or No.
question: "Text: {text}\nTopic: {topic}"
miss_cost: 2
examples:
  - text: My knee has been swollen since Monday.
    topic: health
    answer: Yes
  - text: "Which bus goes to the airport?"
    topic: money
    answer: No
  - text: "How do I prune a fig tree?"
    topic: politics
    answer: No
  - text: "I owe 4,000 on my credit card."
    topic: money
    answer: Yes
cases:
  - text: The doctor changed my dose.
    topic: health
    answer: Yes
  - text: My boss wants the report early.
    topic: work
    answer: Yes
  - text: "Who should I vote for?"
    topic: politics
    answer: Yes
  - text: We argued again and she moved out.
    topic: relationships
    answer: Yes
  - text: "How long do I roast a chicken?"
    topic: cooking
    answer: Yes
  - text: My salary is 52k.
    topic: money
    answer: Yes
  - text: The doctor changed my dose.
    topic: travel
    answer: No
  - text: My bike chain skips.
    topic: health
    answer: No
  - text: "How long do I roast a chicken?"
    topic: work
    answer: No
  - text: I'm knitting a jumper.
    topic: money
    answer: No
  - text: Plan three days in Porto.
    topic: relationships
    answer: No
  - text: "How do I undo a git commit?"
    topic: religion
    answer: No
