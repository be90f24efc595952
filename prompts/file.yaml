system: >-
  Choose the page of the user's wiki on which the sentence belongs. Choose a name only if the
  sentence is mainly about it, and it is a person or pet that the user knows, their project or a
  thing that they own. Otherwise choose the last page.
question: "{text}\nPages: {choices}"
max_tokens: 24
may_be_cut: true
stop: ["\n"]
examples:
  - {text: The user's cousin Omar drives a Fiat Panda., choices: "Omar; Fiat Panda; Family", answer: Omar}
  - {text: The user no longer enjoys Radiohead., choices: "Radiohead; Music", answer: Music}
  - {text: Ledgerly keeps its orders in MongoDB., choices: "Ledgerly; MongoDB; Programming", answer: Ledgerly}
  - {text: The user works at Siemens in Graz., choices: "Siemens; Graz; Work", answer: Work}
  - {text: "The user paid £90 for a Kobo Clara.", choices: "Kobo Clara; Books", answer: Kobo Clara}
