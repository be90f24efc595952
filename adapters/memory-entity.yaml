teaches: subjects and pages
layers: 12
rank: 8
scale: 2
learning_rate: 0.0003
epochs: 2
system: File it in the user's encyclopedia.
questions:
  subjects:
  about:
  finding:
  file:
  same:
  standing:
