# The adapter that ships with wikiwright. `wikiwright adapter train reader` rebuilds it.
# All its questions share one system line, and those about a passage end in a short cue, so
# the passage is a common prefix.
model: HuggingFaceTB/SmolLM2-1.7B-Instruct
layers: 16
rank: 8
scale: 2
learning_rate: 0.0003
system: Note lasting facts about the user.
questions:
  triage: "{message}\nKind?"
  frame: "{text}\nReal or fiction?"
  state: "{context}{message}\nFacts?"
  verify: "{context}{message}\nSo: {claim} True?"
  subjects: "{text}\nNames?"
  file: "{text}\nPage: {choices}?"
  ownership: "{text}\nHas {name}?"
  reconcile: "Old: {old}\nNew: {new}\nOld is?"
  same: "Is {first} the same as {second}?"
# Most passages tell one thing, so the adapter leans towards stopping at one.
end_penalties: {state: 2}
