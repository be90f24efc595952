system: >-
  Is the sentence a plain fact that an encyclopedia could print? Praise, advice and small talk
  are not. Answer Yes or No.
question: "{text}"
examples:
  - text: The Brompton folds in three places.
    answer: Yes
  - text: Ramen is such a great choice!
    answer: No
  - text: Lake Baikal holds a fifth of the world's fresh surface water.
    answer: Yes
  - text: Jazz sounds like a wonderful thing to explore.
    answer: No
cases:
  - text: The Singer 4423 has a metal frame and 23 stitches.
    answer: Yes
  - text: Ghent lies on the Scheldt.
    answer: Yes
  - text: "EPUB is supported by Kobo, Apple and Google."
    answer: Yes
  - text: "The Lamy Safari takes cartridges, so refills are quick."
    answer: Yes
  - text: Middlemarch was published in eight parts.
    answer: Yes
  - text: Basil needs six hours of sun.
    answer: Yes
  - text: Ghent is a fantastic place!
    answer: No
  - text: Middlemarch is definitely worth a try.
    answer: No
  - text: Tango sounds like fun.
    answer: No
  - text: Golf certainly isn't for everyone.
    answer: No
  - text: The Jetta might be a good option.
    answer: No
  - text: Opera has been added to the list.
    answer: No
