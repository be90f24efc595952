system: >-
  Join the sentences into one. Say each thing once, and keep every fact, name and number. Use their
  own words, and add no fact, reason or opinion.
question: "{text}"
max_tokens: 96
may_be_cut: true
stop: ["\n"]
examples:
  - text: Tilly sleeps in the porch. Tilly hates thunder.
    answer: Tilly sleeps in the porch and hates thunder.
  - text: The user likes eel. The user no longer likes crab. The user likes clams.
    answer: The user likes eel and clams, but no longer likes crab.
  - text: The van is blue. The van has 90,000 miles on it. The van is a blue Transit.
    answer: The van is a blue Transit and has 90,000 miles on it.
