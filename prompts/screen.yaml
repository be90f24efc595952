system: "Answer Yes or No."
question: "Text: \"{text}\"\nDoes the writer state a fact about their own life or tastes?"
miss_cost: 1.5
examples:
  - text: Finally picked up a Brompton C Line.
    answer: Yes
  - text: "That's really interesting, I had no idea!"
    answer: No
  - text: It weighs more than my old one.
    answer: Yes
  - text: "I'm doing well, thanks for asking."
    answer: No
  - text: I've gone off true crime podcasts.
    answer: Yes
  - text: I was wondering how tides work.
    answer: No
  - text: Cities will always need good transport.
    answer: No
  - text: Tilly is my greyhound.
    answer: Yes
  - text: If I were rich I'd buy a yacht.
    answer: No
  - text: I need some help with a few things.
    answer: No
  - text: "Speaking of food, I've been really into ramen lately."
    answer: Yes
cases:
  - text: I own a Singer 4423.
    answer: Yes
  - text: My sister Ana lives in Leeds.
    answer: Yes
  - text: It runs on two AA batteries.
    answer: Yes
  - text: "I used to love opera, but not any more."
    answer: Yes
  - text: We're moving to Ghent in June.
    answer: Yes
  - text: My limit for a new sofa is 900 euros.
    answer: Yes
  - text: I switched the shop from Wix to Shopify.
    answer: Yes
  - text: I really don't like cruises.
    answer: Yes
  - text: Just finished Middlemarch and loved it.
    answer: Yes
  - text: I also use a Lamy Safari for letters.
    answer: Yes
  - text: It's louder than I hoped.
    answer: Yes
  - text: My basil has started to wilt.
    answer: Yes
  - text: "Actually, I'm not so keen on jazz these days."
    answer: Yes
  - text: I've been thinking a lot about visiting Peru.
    answer: Yes
  - text: Gave the old piano away last month.
    answer: Yes
  - text: I chose it because of the warranty.
    answer: Yes
  - text: That makes a lot of sense.
    answer: No
  - text: "Thanks, I appreciate the help!"
    answer: No
  - text: "Hmm, let me have a think."
    answer: No
  - text: "It's going well, thank you!"
    answer: No
  - text: Write a poem about autumn.
    answer: No
  - text: I'm curious about how magnets work.
    answer: No
  - text: It's amazing how much technology has changed things.
    answer: No
  - text: I wish I had a private island.
    answer: No
  - text: I think that's everything for now.
    answer: No
  - text: So it works like a filter.
    answer: No
  - text: "I agree, that sounds like a big challenge."
    answer: No
  - text: It was nice chatting with you.
    answer: No
  - text: I never thought about it that way.
    answer: No
  - text: Honey never spoils.
    answer: No
  - text: I'll keep that in mind.
    answer: No
  - text: I was hoping you could help me with something.
    answer: No
