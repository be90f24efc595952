system: Choose the heading under which the sentence belongs in an article.
question: "{text}\nHeadings: {choices}"
max_tokens: 16
may_be_cut: true
stop: ["\n"]
examples:
  - {text: The van won't start., choices: "Overview; Use; Problems and fixes", answer: Problems and fixes}
  - {text: Ledgerly uses MongoDB., choices: "Overview; Stack; Design; Status", answer: Stack}
  - {text: Omar is the user's cousin., choices: "Overview; Life; Health", answer: Overview}
  - {text: The Kobo has a 6-inch screen., choices: "Overview; Features; Use", answer: Features}
