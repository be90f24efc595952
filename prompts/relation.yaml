system: >-
  Say what the second thing is to the first, using one of the words on offer. Answer "none" if
  none fits.
question: "{text}\nOn offer: {fields}\nWhat is {other} to {name}?"
max_tokens: 6
may_be_cut: true
stop: ["\n"]
examples:
  - text: Ledgerly keeps its orders in MongoDB.
    fields: language, database, platform
    name: Ledgerly
    other: MongoDB
    answer: database
  - text: The user lent Middlemarch to Omar.
    fields: author, genre
    name: Middlemarch
    other: Omar
    answer: none
  - text: Omar has a job with Siemens.
    fields: relation, birthday, employer
    name: Omar
    other: Siemens
    answer: employer
