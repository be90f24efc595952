system: >-
  Say what the word in the last sentence stands for. Copy its name from the text, or answer
  "none".
question: "{text}\nWhat is \"{pronoun}\"?"
max_tokens: 20
may_be_cut: true
stop: ["\n"]
examples:
  - text: We got a Bosch SMV4 for £400. It needs Finish tablets. I chose it over the Miele.
    pronoun: it
    answer: Bosch SMV4
  - text: My cousin Omar drives a Fiat Panda. It is green.
    pronoun: It
    answer: Fiat Panda
  - text: I love hiking. It is hard to find the time.
    pronoun: It
    answer: none
  - text: Tilly is my greyhound. She sleeps in the porch.
    pronoun: She
    answer: Tilly
  - text: Ledgerly is my budgeting app for Android. It is written in Kotlin.
    pronoun: It
    answer: Ledgerly
