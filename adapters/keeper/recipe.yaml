# Finds secrets, and instructions that were only pasted.
# `wikiwright adapter train keeper` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 4
scale: 4
learning_rate: 0.0003
system: Guard the user.
questions:
  secret: "{text}\nSecret?"
  pasted: "{text}\nPasted?"
# A needless mask costs less than a leak.
end_penalties: {secret: 1.5}
