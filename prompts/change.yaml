system: "Answer Yes or No."
question: "{text}\nDoes this announce a change, such as a sale, a move or a change of mind?"
examples:
  - {text: The user gave the Kobo away., answer: "Yes"}
  - {text: The user has a cat., answer: "No"}
  - {text: The user no longer eats meat., answer: "Yes"}
  - {text: Ledgerly is written in Swift., answer: "No"}
cases:
  - {text: The user sold the piano., answer: "Yes"}
  - {text: The user moved to Graz., answer: "Yes"}
  - {text: The user has gone off ramen., answer: "Yes"}
  - {text: The shop now takes cards instead of cash., answer: "Yes"}
  - {text: The user quit the choir., answer: "Yes"}
  - {text: The user owns a piano., answer: "No"}
  - {text: The user's brother is a vet., answer: "No"}
  - {text: The user likes jazz., answer: "No"}
  - {text: The van is blue., answer: "No"}
  - {text: The user teaches chemistry., answer: "No"}
