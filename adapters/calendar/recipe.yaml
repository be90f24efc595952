# Tells times apart. `wikiwright adapter train calendar` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 12
rank: 4
scale: 4
learning_rate: 0.0003
epochs: 2
system: Mind the time.
questions:
  when: "{text}\nCounts a time from now?"
  once: "{text}\nOne passing event?"
