system: >-
  Say what the user's message is. fact: it tells or gives away something about the user, their
  people, things, tastes, plans or project. reply: it picks, confirms or answers what the assistant
  said. question: a general question. nothing: chatter, a chore or pasted output.
question: "Message: {message}\nIs it a fact, reply, question or nothing?"
options: [fact, reply, question, nothing]
positive: [fact, reply]
miss_cost: 3
examples:
  - {message: "why do cats purr", answer: question}
  - {message: "what can i plant on my north facing patio", answer: fact}
  - {message: "ok now make it shorter", answer: nothing}
  - {message: "The last one, it's cheaper.", answer: reply}
  - {message: "Always run the linter before you push.", answer: fact}
  - {message: "That's a fascinating point, thank you!", answer: nothing}
