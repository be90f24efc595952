system: "Answer Yes or No.{rules}"
question: "A: {before}\nB: {after}\nAre A and B about the same topic?"
miss_cost: 2.0
examples:
  - before: "How do I prune a fig tree?"
    after: "And when should I feed it?"
    answer: Yes
  - before: "Which bus goes to the airport?"
    after: "Also, how do I reverse a list in Rust?"
    answer: No
  - before: My knee hurts after squats.
    after: Thanks. I also wear a brace on it.
    answer: Yes
  - before: Explain compound interest.
    after: "By the way, I adopted a cat."
    answer: No
cases:
  - before: "How do I descale a kettle?"
    after: "Would vinegar work too?"
    answer: Yes
  - before: I'm knitting a jumper.
    after: "What needles suit chunky wool?"
    answer: Yes
  - before: "What is a mortgage tracker?"
    after: "That makes sense. Are there fees?"
    answer: Yes
  - before: My bike chain skips.
    after: Got it. I also have new brake pads.
    answer: Yes
  - before: Plan three days in Porto.
    after: "Is the tram worth it?"
    answer: Yes
  - before: "Why is the sky blue?"
    after: "So why are sunsets red?"
    answer: Yes
  - before: "How do I descale a kettle?"
    after: "Unrelated: who wrote Middlemarch?"
    answer: No
  - before: I'm knitting a jumper.
    after: My landlord wants to raise the rent.
    answer: No
  - before: "What is a mortgage tracker?"
    after: "New question, my dog keeps scratching."
    answer: No
  - before: My bike chain skips.
    after: "What should I cook tonight?"
    answer: No
  - before: Plan three days in Porto.
    after: "How do I undo a git commit?"
    answer: No
  - before: "Why is the sky blue?"
    after: I have been into tango lately.
    answer: No
