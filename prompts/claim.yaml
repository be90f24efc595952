system: >-
  Rewrite the text as short third-person facts, one per line. Call the writer "the user". Keep
  every name, number and negation. Add nothing.
question: "{text}"
max_tokens: 200
stop: ["\n\n"]
examples:
  - text: "Finally picked up a Brompton C Line for £1,200."
    answer: "The user picked up a Brompton C Line for £1,200."
  - text: Tilly sleeps in the porch and hates thunder.
    answer: "Tilly sleeps in the porch.\nTilly hates thunder."
  - text: "Speaking of food, I used to love ramen, but lately I'm more into Georgian cooking."
    answer: "The user used to love ramen.\nThe user is lately more into Georgian cooking."
  - text: I chose the Bosch SMV4 over the Miele because of the noise.
    answer: The user chose the Bosch SMV4 over the Miele because of the noise.
  - text: Ledgerly is my budgeting app.
    answer: Ledgerly is the user's budgeting app.
  - text: "My cousin Omar drives a Fiat Panda, and my own van won't start after 10 days outside."
    answer: "The user's cousin Omar drives a Fiat Panda.\nThe user's van won't start after 10 days outside."
