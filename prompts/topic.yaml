system: Never answer the question. Copy the name of the one thing that the question is about, or answer "none".
question: "Question: {message}\nWhich thing does it ask about?"
max_tokens: 12
may_be_cut: true
stop: ["\n"]
examples:
  - {message: "how does a heat pump work in winter", answer: heat pump}
  - {message: "and why is that?", answer: none}
  - {message: "¿Cuándo terminó la Reconquista?", answer: Reconquista}
