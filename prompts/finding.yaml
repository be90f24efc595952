system: >-
  This is an exchange with a coding agent. Answer Yes if it finds a problem's cause or fix, chooses a
  design or explains how something works. Answer No for a routine step, such as a commit, a test run,
  a small tweak or a progress report.
question: "User: {question}\nReply: {reply}\nIs it worth looking up later?"
miss_cost: 1.5
examples:
  - {question: commit that and push, reply: "Done. I committed four files and pushed them to", answer: "No"}
  - {question: why does each invoice go out twice, reply: "Two cron jobs overlap when a run takes over a minute, so", answer: "Yes"}
  - {question: "what's next on the list?", reply: "The next task is 12, the export screen. Shall I", answer: "No"}
  - {question: should sessions live in Redis or in the database, reply: "The database is enough here, because", answer: "Yes"}
