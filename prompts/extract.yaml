system: >-
  List the things the text is about: products, people, places, works, projects, standards,
  hobbies and topics. Copy each name exactly, and separate names with semicolons.
  Answer "none" if there are none.
question: "{text}"
max_tokens: 48
may_be_cut: true
stop: ["\n"]
examples:
  - text: The user picked up a Brompton C Line for £1,200.
    answer: Brompton C Line
  - text: The user's cousin Omar drives a Fiat Panda.
    answer: Omar; Fiat Panda
  - text: The user is doing fine this morning.
    answer: none
  - text: The user's tomato seedlings have started to look leggy.
    answer: tomato seedlings
  - text: The Kobo Clara 2E charges from USB-C cables and reads EPUB files.
    answer: Kobo Clara 2E; USB-C; EPUB
  - text: The user no longer enjoys true crime podcasts.
    answer: true crime podcasts
  - text: how deep is lake baikal?
    answer: lake baikal
