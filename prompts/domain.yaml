system: >-
  Name the broad field of life that the last sentence belongs to, in one or two words. Answer
  "none" for small talk.
question: "{text}"
max_tokens: 8
may_be_cut: true
stop: ["\n"]
examples:
  - text: My Brompton's chain skips. The user's limit for repairs is £80.
    answer: Cycling
  - text: The user is having a good day.
    answer: none
  - text: The user goes to bed at ten.
    answer: Sleep
  - text: The user is busy with a few things.
    answer: none
  - text: I'm growing leeks. The user waters every evening.
    answer: Gardening
