teaches: writing and checking statements, and choosing a note's blocks
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: Note lasting facts about the user.
questions:
  triage:
  state:
  worth:
  frame:
  substance:
  defines:
  ending:
  verify:
  pasted:
  when:
  change:
  support:
