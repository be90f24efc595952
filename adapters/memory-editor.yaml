teaches: corrections, infoboxes and prose
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: Keep the user's wiki.
questions:
  reconcile:
  once:
  type:
  fields:
  field:
  ownership:
  relation:
  tighten:
  intro:
  lead:
  focus:
