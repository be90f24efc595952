system: >-
  Answer the question with a few words copied from the text. Answer "none" if the text does not
  say.
question: "{text}\nWhat is the {field} of {name}?"
max_tokens: 16
stop: ["\n"]
examples:
  - text: "The user picked up a Brompton for £1,200."
    field: price
    name: Brompton
    answer: "£1,200"
  - text: The user ported Ledgerly from Kotlin to Swift.
    field: language
    name: Ledgerly
    answer: Swift
  - text: The user dislikes the colour of the van.
    field: colour
    name: van
    answer: none
  - text: The Kobo Clara takes USB-C cables.
    field: connector
    name: Kobo Clara
    answer: USB-C
