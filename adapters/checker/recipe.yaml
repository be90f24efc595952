# Decides what is read for facts and what is kept, beside any model on a built-in engine.
# `python -m wikiwright.training.checker` rebuilds it. The encoder already knows entailment in many
# languages. The adapter teaches it who "the user" is, that asking is not having, and what won't last.
model: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
layers: 12
rank: 16
scale: 2
learning_rate: 0.0004
epochs: 2
system: ""
questions:
  triage: "{message}\nSo: I tell of my own life."
  verify: "{context}{message}\nSo: {claim}"
  worth: "{text}\nSo: It will last."
  finding: "{question}\nReply: {reply}\nSo: A problem or design is explained."
# Set on real chats. What `triage` lets through is checked three times more.
miss_costs: {triage: 9, verify: 3, worth: 0.25, finding: 1}
