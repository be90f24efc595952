system: >-
  Answer Yes if the text tells a time by counting from the moment of speaking, so that a later reader
  could not tell when that was. Answer No if it gives no time, a full date or a habit.
question: "{text}\nDoes it count a time from now?"
examples:
  - {text: The user's boiler broke down yesterday., answer: "Yes"}
  - {text: The user has a cat., answer: "No"}
  - {text: The user jogs every evening., answer: "No"}
  - {text: The user paid 9 euros for a car wash today., answer: "Yes"}
  - {text: "I got the Kobo on 3 March 2021, can it read PDFs?", answer: "No"}
  - {text: "La compré hace dos meses en Cádiz.", answer: "Yes"}
