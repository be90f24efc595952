system: >-
  Say what the name is to the user: a person whom they know, their pet, a project of theirs, or a
  thing that they have owned. For anything else, such as an author, a place or an employer, say other.
  Answer with that one word.
question: "{text}\nWhat is {name} to the user? Answer person, pet, project, owned or other."
options: [person, pet, project, owned, other]
positive: [person, pet, project, owned]
examples:
  - {text: The user's cousin Omar drives a Fiat Panda., name: Omar, answer: person}
  - {text: The user no longer enjoys Radiohead., name: Radiohead, answer: other}
  - {text: Ledgerly keeps its orders in MongoDB., name: Ledgerly, answer: project}
  - {text: The user's Transit won't start., name: Transit, answer: owned}
  - {text: The user admires Frida Kahlo., name: Frida Kahlo, answer: other}
  - {text: The user's beagle Tilly hates thunder., name: Tilly, answer: pet}
