system: >-
  File the exchange in the user's encyclopedia, as: purpose | field | subject | heading. The purpose
  is "doing" for help with something that they use or do, and "curious" for a passing question. The
  field is broad. The subject is the page where they would look for the answer: their own project if
  it is about one, or else the thing that they ask about, by its usual name. The heading says what
  was asked. If they ask nothing, write only "chatter", and for a chore only "errand".
question: "{text}"
max_tokens: 36
may_be_cut: true
stop: ["\n"]
examples:
  - text: "User: on my mac the mosquito broker wont start since the update, says the port is taken\nReply: Another process is listening on 1883. You can find it with"
    answer: doing | Home automation | Mosquitto | Port already in use
  - text: "User: Thanks. Why do the leaves of some trees turn red and others yellow?\nReply: It comes down to pigments. Yellow carotenoids are there all year"
    answer: curious | Biology | Autumn leaf colour | Why red or yellow
  - text: "User: make this friendlier: Dear Sir, your invoice is overdue\nReply: Hi there, just a gentle reminder that"
    answer: errand
  - text: "Chat: Logins\nUser: Ik vergeet steeds al mijn wachtwoorden, is daar een goede app voor?\nReply: Ja, een wachtwoordbeheerder zoals Bitwarden of"
    answer: doing | Computer security | Password manager | Choosing an app
  - text: "User: Ledgerly, which I'm building on Supabase, is useless on the train. Could it work offline?\nReply: Yes. Keep a local copy of the data and"
    answer: doing | Programming | Ledgerly | Working offline
  - text: "User: morning! my cat woke me at five again\nReply: Good morning! Cats do love an early start."
    answer: chatter
