teaches: where topics change
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: Follow the conversation.
questions:
  segment:
  ignore:
  turn:
