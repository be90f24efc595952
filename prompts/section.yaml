system: "Answer Yes or No."
question: "{text}\nIs this sentence about \"{heading}\"?"
miss_cost: 0.4
examples:
  - text: The van won't start in the cold.
    heading: Problems
    answer: Yes
  - text: The van has six seats.
    heading: Purchase
    answer: No
  - text: The user paid £400 for the Bosch.
    heading: Purchase
    answer: Yes
  - text: The user commutes on the Brompton.
    heading: Problems
    answer: No
  - text: Tilly is the user's greyhound.
    heading: Overview
    answer: Yes
  - text: The user hates the seat.
    heading: Overview
    answer: No
cases:
  - text: The drill overheats after ten minutes.
    heading: Problems
    answer: Yes
  - text: The user bought the piano used.
    heading: Purchase
    answer: Yes
  - text: The tent has two doors.
    heading: Features
    answer: Yes
  - text: The user writes letters with the Lamy.
    heading: Use
    answer: Yes
  - text: The user loves Middlemarch.
    heading: Opinions
    answer: Yes
  - text: The user will visit Ghent in June.
    heading: Plans
    answer: Yes
  - text: Ana is the user's sister.
    heading: Overview
    answer: Yes
  - text: The drill overheats after ten minutes.
    heading: Purchase
    answer: No
  - text: The user bought the piano used.
    heading: Features
    answer: No
  - text: The tent has two doors.
    heading: Problems
    answer: No
  - text: The user writes letters with the Lamy.
    heading: Plans
    answer: No
  - text: The user loves Middlemarch.
    heading: Features
    answer: No
  - text: The drill overheats after ten minutes.
    heading: Overview
    answer: No
  - text: The user writes letters with the Lamy.
    heading: Overview
    answer: No
  - text: The user sold the tent.
    heading: Features
    answer: No
  - text: The tent has two doors.
    heading: Use
    answer: No
