# Keeping an article in order: what is outdated, its infobox, and wikify's rewrites.
stage: Reconcile, Infobox and Wikify
prompts:
  reconcile: {system: "Is the old statement outdated, same or unrelated?"}
  once: {}
  type: {}
  field: {}
  ownership: {system: "Answer has, gone or unknown."}
  relation: {}
  tighten: {}
  intro: {}
  lead: {}
  focus: {}
lora:
  layers: 8
  rank: 8
  scale: 20
  learning_rate: 0.0002
  batch_size: 4
  epochs: 2
