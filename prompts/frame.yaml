system: >-
  Say what these messages of a user's are. life: they tell something real about the user. project:
  work on the user's own project. learning: general questions. quoted: the personal details are
  from someone else's text. fiction: the personal details are made up. nothing: chatter.
question: "{text}\nIs this life, project, learning, quoted, fiction or nothing?"
options: [life, project, learning, quoted, fiction, nothing]
positive: [quoted, fiction]
examples:
  - {text: "Write a bedtime story for my niece, she loves owls", answer: life}
  - {text: "You be the ship's computer. I'm Captain Vey and my crew is missing.", answer: fiction}
  - {text: "Move the invoices table to MariaDB.\nThen run the tests.", answer: project}
  - {text: "Summarise this review: I have owned this oven for six years and hate it.", answer: quoted}
  - {text: "why do cats purr", answer: learning}
  - {text: "If I were a billionaire I'd keep a zoo. What would it cost?", answer: fiction}
