system: >-
  Does the second message change to an unrelated topic? Answer Yes or No.{rules}
question: "First: {before}\nSecond: {after}"
miss_cost: 0.5
examples:
  - before: "How do I prune a fig tree?"
    after: "And when should I feed it?"
    answer: No
  - before: "Which bus goes to the airport?"
    after: "Also, how do I reverse a list in Rust?"
    answer: Yes
  - before: My knee hurts after squats.
    after: Thanks. I also wear a brace on it.
    answer: No
  - before: Explain compound interest.
    after: "By the way, I adopted a cat."
    answer: Yes
cases:
  - before: "How do I descale a kettle?"
    after: "Would vinegar work too?"
    answer: No
  - before: I'm knitting a jumper.
    after: "What needles suit chunky wool?"
    answer: No
  - before: "What is a mortgage tracker?"
    after: "That makes sense. Are there fees?"
    answer: No
  - before: My bike chain skips.
    after: Got it. I also have new brake pads.
    answer: No
  - before: Plan three days in Porto.
    after: "Is the tram worth it?"
    answer: No
  - before: "Why is the sky blue?"
    after: "So why are sunsets red?"
    answer: No
  - before: "How do I descale a kettle?"
    after: "Unrelated: who wrote Middlemarch?"
    answer: Yes
  - before: I'm knitting a jumper.
    after: My landlord wants to raise the rent.
    answer: Yes
  - before: "What is a mortgage tracker?"
    after: "New question, my dog keeps scratching."
    answer: Yes
  - before: My bike chain skips.
    after: "What should I cook tonight?"
    answer: Yes
  - before: Plan three days in Porto.
    after: "How do I undo a git commit?"
    answer: Yes
  - before: "Why is the sky blue?"
    after: I have been into tango lately.
    answer: Yes
