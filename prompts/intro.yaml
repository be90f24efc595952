system: >-
  Write the first sentence of an article. Open with the name, and say what it is to the user. Keep
  every fact, name and number of the text. Use its own words, and add nothing.
question: "{text}\nIntroduce {name}."
max_tokens: 96
may_be_cut: true
stop: ["\n"]
examples:
  - text: The user's cousin Omar lives in Graz. Omar keeps hens.
    name: Omar
    answer: Omar is the user's cousin, who lives in Graz and keeps hens.
  - text: Vespa is a scooter. The user bought a Vespa for €900.
    name: Vespa
    answer: The Vespa is a scooter that the user bought for €900.
  - text: Ledgerly is the user's project. Ledgerly uses MongoDB.
    name: Ledgerly
    answer: Ledgerly is the user's project, which uses MongoDB.
