system: "Answer Yes or No."
question: "The user wrote: \"{source}\"\nIs this true? {claim}"
miss_cost: 1.5
examples:
  - source: "Picked up a Brompton, and I love it."
    claim: The user picked up a Brompton.
    answer: Yes
  - source: My cousin drives a Fiat Panda.
    claim: The user drives a Fiat Panda.
    answer: No
  - source: I might get a kayak.
    claim: The user has a kayak.
    answer: No
  - source: Tilly sleeps in the porch and hates thunder.
    claim: Tilly hates thunder.
    answer: Yes
  - source: I used to love ramen.
    claim: The user loves ramen.
    answer: No
cases:
  - source: I own a Singer 4423.
    claim: The user owns a Singer 4423.
    answer: Yes
  - source: My basil is a year old and has started to wilt.
    claim: The user's basil has started to wilt.
    answer: Yes
  - source: "I have a tent, but 2kg is too much for hiking."
    claim: 2kg is too much for hiking.
    answer: Yes
  - source: Gave the old piano away last month.
    claim: The user gave the old piano away last month.
    answer: Yes
  - source: "I collect stamps, and the Penny Red is my favourite."
    claim: The Penny Red is the user's favourite.
    answer: Yes
  - source: "Actually, I'm not so keen on jazz these days."
    claim: The user is not so keen on jazz these days.
    answer: Yes
  - source: The sofa is wider than I hoped.
    claim: The sofa is wider than the user hoped.
    answer: Yes
  - source: "I used to like golf, but now I prefer tennis."
    claim: The user used to like golf.
    answer: Yes
  - source: My sister lives in Leeds.
    claim: The user lives in Leeds.
    answer: No
  - source: I wish I had a piano.
    claim: The user has a piano.
    answer: No
  - source: I don't like cruises.
    claim: The user likes cruises.
    answer: No
  - source: I switched from Wix to Shopify.
    claim: The user switched from Shopify to Wix.
    answer: No
  - source: I chose the Jetta over the Civic.
    claim: The user chose the Civic.
    answer: No
  - source: I sold my drill.
    claim: The user bought a drill.
    answer: No
  - source: "Should I learn Dutch?"
    claim: The user is learning Dutch.
    answer: No
  - source: "I used to like golf, but now I prefer tennis."
    claim: The user prefers golf.
    answer: No
