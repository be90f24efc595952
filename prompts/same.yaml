system: "Answer Yes or No."
question: "Are \"{first}\" and \"{second}\" the same thing?"
# A wrong merge is far worse than a duplicate.
miss_cost: 0.17
examples:
  - first: Kobo Clara 2E
    second: Clara 2E
    answer: Yes
  - first: Ford Focus
    second: Ford Fiesta
    answer: No
  - first: Apple iPhone SE2
    second: iPhone SE2
    answer: Yes
  - first: Paris
    second: Paris Hilton
    answer: No
  - first: Makita 18V
    second: Ryobi 18V
    answer: No
  - first: Lena (dentist)
    second: Lena (wife)
    answer: No
  - first: Visual Studio Code
    second: VS Code
    answer: Yes
  - first: Google XR500
    second: Pixel XR500
    answer: Yes
