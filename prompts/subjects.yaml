system: >-
  List the people, pets, projects, products and other things that the sentence calls by name, the
  main one first. Give a person's relation to the user in brackets. After "|", name the area of life.
question: "{text}\nNames, and area?"
max_tokens: 40
may_be_cut: true
stop: ["\n"]
examples:
  - {text: The user's cousin Omar drives a Fiat Panda., answer: "Omar (cousin); Fiat Panda | Family"}
  - {text: The user has gout., answer: "none | Health"}
  - {text: Ledgerly keeps its orders in MongoDB., answer: "Ledgerly; MongoDB | Programming"}
  - {text: The user no longer enjoys Radiohead., answer: "Radiohead | Music"}
  - {text: The user teaches chemistry., answer: "none | Work"}
