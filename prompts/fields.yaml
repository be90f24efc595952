system: >-
  Say which of the details on offer the text gives about the thing. Answer "none" if it gives none of
  them.
question: "{text}\nOn offer: {fields}, none\nWhich does it give for {name}?"
max_tokens: 6
examples:
  - text: "The user got their Brompton second-hand for £600."
    fields: size, price, colour
    name: Brompton
    answer: price
  - text: The user lent Middlemarch to Omar.
    fields: author, genre
    name: Middlemarch
    answer: none
  - text: Ledgerly keeps its orders in MongoDB.
    fields: language, database, platform, budget
    name: Ledgerly
    answer: database
  - text: The user's ferret Noodle bit the postman.
    fields: breed, age, birthday
    name: Noodle
    answer: none
  - text: Omar has a job with Siemens.
    fields: relation, birthday, employer, lives in
    name: Omar
    answer: employer
