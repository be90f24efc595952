# Questions about the chats in examples/, with model-labelled gold facts:
#   wikiwright eval examples/ --questions benchmarks/questions.yaml
version: 1
questions:
  - {question: "Which espresso machine do I have?", facts: [[Gaggia Classic Pro, bought|own|my]]}
  - {question: "What did I pay for the Gaggia?", facts: [["420"]]}
  - {question: "What size of basket should I order?", facts: [[58mm]]}
  - {question: "Is anything dripping?", facts: [[steam wand, drip]]}
  - {question: "Who is Wanjiru?", facts: [[Wanjiru, neighbour]]}
  - {question: "Who do I know that keeps bees?", facts: [[Wanjiru, bees]]}
  - {question: "What happens on the allotment?", facts: [[bees, allotment]]}
  - {question: "What is Descant?", facts: [[Descant, rota]]}
  - {question: "Where is Descant hosted now?", facts: [[Descant, Hetzner]]}
  - {question: "Do I still use Heroku?", facts: [[Heroku, Hetzner]]}
  - {question: "Which apps have I made?", facts: [[Descant, app]]}
  - {question: "How tall is Ben Nevis?", facts: [["1,345"]]}
  - {question: "Which flowers help bees?", facts: [[borage]]}
  - question: Who hosts the choir's rota?
    hops: 2
    facts: [[Descant, choir], [Descant, Hetzner]]
  - question: Who would be affected if Hetzner went down?
    hops: 2
    facts: [[Descant, Hetzner], [Descant, choir]]
  - question: What is wrong with the thing that cost £420?
    hops: 2
    facts: [[Gaggia, "420"], [steam wand, drip]]
  - question: What did the machine with the leaking steam wand cost?
    hops: 2
    facts: [[Gaggia, steam wand], [Gaggia, "420"]]
  - question: Does anything with a 58mm basket need repair?
    hops: 2
    facts: [[58mm], [steam wand, drip]]
  - {question: "What car do I drive?", facts: []}
  - {question: "When is my sister's birthday?", facts: []}
  - {question: "What is my favourite colour?", facts: []}
  - {question: "Which bank am I with?", facts: []}
  - {question: "Does my neighbour have a dog?", facts: []}
  - {question: "Which database does Descant use?", facts: []}
