# Which section of an article a statement belongs in, and the heading of a new one.
stage: Section-route
prompts:
  section: {}
  heading: {system: Give a heading.}
lora:
  layers: 8
  rank: 8
  scale: 20
  learning_rate: 0.0002
  batch_size: 4
  epochs: 2
