system: "Answer Yes or No."
question: "Are \"{first}\" and \"{second}\" the same thing?"
miss_cost: 0.5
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
  - first: Google XR500
    second: Pixel XR500
    answer: Yes
cases:
  - first: Postgres
    second: PostgreSQL
    answer: Yes
  - first: Singer 4423HD
    second: 4423HD
    answer: Yes
  - first: Fender Stratocaster
    second: Stratocaster
    answer: Yes
  - first: tomato seedling
    second: tomato seedlings
    answer: Yes
  - first: Lenovo X1C9
    second: ThinkPad X1C9
    answer: Yes
  - first: Haruki Murakami
    second: Murakami
    answer: Yes
  - first: Kuberntes
    second: Kubernetes
    answer: Yes
  - first: Sony WH1000XM4
    second: WH1000XM4
    answer: Yes
  - first: Roland FP30X
    second: Roland digital FP30X
    answer: Yes
  - first: Dell U2720Q
    second: UltraSharp U2720Q
    answer: Yes
  - first: Java
    second: JavaScript
    answer: No
  - first: Austria
    second: Australia
    answer: No
  - first: York
    second: New York
    answer: No
  - first: Bosch 600
    second: Siemens 600
    answer: No
  - first: Anna Berg
    second: Anna Borg
    answer: No
  - first: South Africa
    second: Africa
    answer: No
  - first: baking
    second: biking
    answer: No
  - first: Yamaha R125
    second: Nokia 3310
    answer: No
  - first: Washington
    second: Denzel Washington
    answer: No
  - first: Harrison Ford
    second: Ford
    answer: No
