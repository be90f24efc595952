# Says which statements are outdated. `wikiwright adapter train referee` rebuilds it.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 16
rank: 4
scale: 4
learning_rate: 0.0003
epochs: 3
system: Is the old statement still true?
questions:
  reconcile: "Old: {old}\nNew: {new}\nOld is?"
# It is surer than it is right, and a wrong yes moves a true statement to History.
miss_costs: {reconcile: 0.08}
