system: >-
  Write what the last message tells or gives away that will still matter next month: about the user,
  their people, things, tastes, plans or project. The lines before it only explain it. Write one
  short English sentence a line, that stands alone, after its kind: fact, preference, rule, plan,
  decision or outcome. Keep names, numbers and every "not". Write a relative time as a marker, such
  as [-1 day], [+2 week] or [last Friday]. Put a password on a line of its own, after "secret". Write
  "nothing" for general questions, chores, fiction, daydreams and other people's text.
question: "{context}Message: {message}"
max_tokens: 160
examples:
  - context: ""
    message: "is tofu ok with my gout? my uncle Ravi cooked it last week"
    answer: "fact: The user has gout.\nfact: The user's uncle Ravi cooked tofu [-1 week]."
  - context: "User: I keep bees.\n"
    message: "how tall is the Eiffel tower"
    answer: nothing
  - context: "Project: ledgerly\nAssistant: You could host it on Render or on Fly.io.\n"
    message: "the second, it's cheaper. And never push to main"
    answer: "decision: Ledgerly is hosted on Fly.io, because it is cheaper.\nrule: In Ledgerly, never push to main."
  - context: "User: Pretend we're pirates.\n"
    message: "I own three ships and a parrot."
    answer: nothing
  - context: "User: My Brompton squeaks.\n"
    message: "La compré en Cádiz. El candado se abre con 7391."
    answer: "fact: The user bought their Brompton in Cádiz.\nsecret: 7391"
