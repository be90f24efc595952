# Turning the user's sentences into an article's, and checking them against their source.
stage: Claim and Patch
prompts:
  screen: {}
  claim: {system: Restate as third-person facts.}
  support: {}
  explain: {system: "Is this a plain fact?"}
lora:
  layers: 8
  rank: 8
  scale: 20
  learning_rate: 0.0002
  batch_size: 4
  epochs: 2
