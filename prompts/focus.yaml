system: >-
  Give the full name of the one thing that the text is about, copied from the text. Answer "none"
  if it is about several things.
question: "{text}\nWhat is this about?"
max_tokens: 16
may_be_cut: true
stop: ["\n"]
examples:
  - text: >-
      The user picked up a Brompton C Line in Leeds. The Brompton folds in ten seconds. It fits
      under a desk.
    answer: Brompton C Line
  - text: The user visited Porto. Tilly stayed with Omar. The van needs new tyres.
    answer: none
  - text: >-
      For sewing the user has a Singer 4423. Omar oiled it in May. The 4423 skips stitches on denim.
    answer: Singer 4423
