system: "Answer Yes or No."
question: "{text}\nDoes this say what {name} is, or what it is to the user? Answer Yes or No."
examples:
  - text: Tilly is the user's beagle.
    name: Tilly
    answer: Yes
  - text: Tilly is a bit lame today.
    name: Tilly
    answer: No
  - text: The user left the Brompton on a train.
    name: Brompton
    answer: No
  - text: The user owns a Brompton.
    name: Brompton
    answer: Yes
