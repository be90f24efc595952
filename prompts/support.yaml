system: >-
  Answer Yes if the text says all that the statement says. Answer No if the statement adds or changes
  anything.
question: "Text: {source}\nStatement: {claim}\nDoes the text say so?"
# A wrong yes writes a false sentence. A wrong no only leaves the plain ones.
miss_cost: 0.5
examples:
  - {source: Tilly sleeps in the porch and hates thunder., claim: Tilly hates thunder., answer: "Yes"}
  - {source: The user's cousin drives a Fiat., claim: The user drives a Fiat., answer: "No"}
  - {source: The user likes eel but not crab., claim: The user likes crab., answer: "No"}
  - {source: The van is blue. The van is old., claim: The van is blue and old., answer: "Yes"}
  - {source: The user might get a kayak., claim: The user has a kayak., answer: "No"}
