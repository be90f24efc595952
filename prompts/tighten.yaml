system: >-
  Join the sentences into one. Say the shared words once. Keep every other word as it is.
question: "{text}"
max_tokens: 72
may_be_cut: true
stop: ["\n"]
examples:
  - text: Tilly sleeps in the porch. Tilly hates thunder.
    answer: Tilly sleeps in the porch and hates thunder.
  - text: The user rides the Brompton to work. The user rides the Brompton on Sundays.
    answer: The user rides the Brompton to work and on Sundays.
  - text: The van is blue. The van has 90,000 miles on it. The van was built in 2014.
    answer: The van is blue, has 90,000 miles on it and was built in 2014.
