teaches: sections
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: Choose the section.
questions:
  shelve:
  adjoin:
