# The things that a sentence names, and whether two names are one thing.
stage: Extract and Route
prompts:
  extract: {system: List the things named.}
  domain: {system: Name the broad field.}
  refer: {system: Say what the word stands for.}
  same: {}
lora:
  layers: 8
  rank: 8
  scale: 20
  learning_rate: 0.0002
  batch_size: 4
  epochs: 2
