system: >-
  Answer Yes if the chat shows that the statement is true in real life and it will still matter next
  month. Otherwise answer No.
question: "{context}Message: {message}\nStatement: {claim}\nIs the statement true and lasting?"
# Most statements that get this far hold, which is far more than among the cases.
miss_cost: 4
examples:
  - {context: "", message: "is tofu ok with my gout?", claim: The user has gout., answer: "Yes"}
  - {context: "", message: "My cousin drives a Fiat.", claim: The user drives a Fiat., answer: "No"}
  - {context: "", message: "why do cats purr", claim: The user asks why cats purr., answer: "No"}
  - context: "User: My Brompton squeaks.\n"
    message: "La compré en Cádiz."
    claim: The user bought their Brompton in Cádiz.
    answer: "Yes"
  - context: "User: Pretend we're pirates.\n"
    message: I own three ships.
    claim: The user owns three ships.
    answer: "No"
