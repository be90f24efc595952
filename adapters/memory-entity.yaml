# What a statement or a question is about, its home, and whether two names are one thing.
stage: Subjects, About, Route and File
prompts:
  subjects: {system: "List the names, then the area of life."}
  about: {system: File the exchange.}
  file: {system: Choose the page.}
  same: {}
  standing: {}
lora:
  layers: 8
  rank: 8
  scale: 20
  learning_rate: 0.0002
  batch_size: 4
  epochs: 2
