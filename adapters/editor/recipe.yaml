# Tells names apart, and projects from tools. `wikiwright adapter train editor` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 4
scale: 4
learning_rate: 0.0003
epochs: 2
system: Edit the user's encyclopedia.
questions:
  same: "Is {first} the same as {second}?"
  standing: "{text}\nTo the user, {name} is?"
# It is sure of nearly every case, so the usual fit falls at the edge of a wide gap.
miss_costs: {standing: 0.012}
