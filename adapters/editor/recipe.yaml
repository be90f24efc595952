# Leaves out what won't last, and tells names apart, and projects from tools.
# `wikiwright adapter train editor` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 4
scale: 4
learning_rate: 0.0003
system: Edit the user's encyclopedia.
questions:
  worth: "{text}\nUseful in a year?"
  same: "Is {first} the same as {second}?"
  standing: "{text}\nTo the user, {name} is?"
