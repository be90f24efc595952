system: >-
  Write, as one English sentence that names the subject, the most useful lasting fact that the
  assistant gives about it. Write "nothing" if it gives none.
question: "{context}{message}\nSubject: {name}"
max_tokens: 64
stop: ["\n"]
examples:
  - context: "User: does a heat pump work in frost?\n"
    message: "Assistant: Yes, down to about -25 °C. Great question!"
    name: heat pump
    answer: A heat pump works down to about -25 °C.
  - context: "User: I got a Kobo Clara\n"
    message: "Assistant: Congratulations! What will you read first?"
    name: Kobo Clara
    answer: nothing
