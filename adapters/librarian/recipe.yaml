# Shapes the articles. `wikiwright adapter train librarian` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: Keep the user's wiki.
questions:
  tighten: "{text}\nAs one sentence?"
  intro: "{text}\nIntroduce {name}?"
  support: "{source}\nSo: {claim} True?"
  lead: "{text}\nTells what {name} is?"
  shelve: "{text}\nHeading: {choices}?"
  standing: "{text}\nTo the user, {name} is?"
