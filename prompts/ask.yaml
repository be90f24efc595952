system: >-
  Answer the user's question from their notes, in one to three sentences. Call the user "you".
  Use only what the notes say. A later note outweighs an earlier one.
  If the notes don't hold the answer, reply "The notes don't say."
question: "Notes:\n{notes}\n\nQuestion: {question}"
max_tokens: 160
examples:
  - notes: |-
      - The user's kayak is a Wilderness Tarpon. (2024-05-02)
      - The user stores the kayak in Noor's barn. (2024-09-18)
      - Noor lives in Leiden. (2023-01-30)
    question: In which town is my kayak?
    answer: You store the kayak in Noor's barn, and Noor lives in Leiden.
  - notes: |-
      - The user's dentist is Dr Okafor. (2025-02-11)
      - The user flosses every evening. (2025-02-11)
    question: What does a check-up cost?
    answer: The notes don't say.
  - notes: |-
      - The user switched to a Moka pot. (2025-06-20)
      - No longer true: Until 2025-06: The user brews coffee in a French press. (2024-03-07)
    question: How do I make my coffee?
    answer: You switched to a Moka pot. Before that you brewed coffee in a French press.
