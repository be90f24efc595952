system: >-
  Say what type of thing the name is. Choose one of: {types}.
question: "{text}\nWhat is {name}?"
max_tokens: 8
may_be_cut: true
stop: ["\n"]
examples:
  - text: My cousin Omar drives a Fiat Panda.
    name: Omar
    answer: person
  - text: My cousin Omar drives a Fiat Panda.
    name: Fiat Panda
    answer: vehicle
  - text: Our ferret Noodle bit the postman.
    name: Noodle
    answer: pet
  - text: The Kobo Clara charges from USB-C cables.
    name: USB-C
    answer: standard
  - text: I'm into Georgian cooking.
    name: Georgian cooking
    answer: topic
  - text: Ledgerly is my budgeting app.
    name: Ledgerly
    answer: project
  - text: We keep the orders in MongoDB.
    name: MongoDB
    answer: software
