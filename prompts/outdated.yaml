system: "Answer Yes or No."
question: "{old} Then this happened: {new}\nIs it still true that \"{old}\"?"
miss_cost: 1.7
examples:
  - old: The user owns a Brompton.
    new: The user gave the Brompton away.
    answer: No
  - old: Ledgerly has a dark theme.
    new: The user ported Ledgerly from Kotlin to Swift.
    answer: Yes
  - old: Ledgerly is written in Kotlin.
    new: The user ported Ledgerly from Kotlin to Swift.
    answer: No
  - old: The user used to love ramen.
    new: The user no longer likes ramen.
    answer: Yes
  - old: The user loves ramen.
    new: The user is tired of ramen.
    answer: No
  - old: Tilly is the user's greyhound.
    new: Tilly doesn't like thunder.
    answer: Yes
cases:
  - old: The user has a piano.
    new: The user sold the piano.
    answer: No
  - old: The shop runs on Wix.
    new: The user moved the shop from Wix to Shopify.
    answer: No
  - old: Ana lives in Leeds.
    new: Ana now lives in York.
    answer: No
  - old: The user enjoys jazz.
    new: The user is not keen on jazz any more.
    answer: No
  - old: The user's limit for a sofa is 900 euros.
    new: "The user's limit for a sofa is 1,200 euros."
    answer: No
  - old: The user dislikes cruises.
    new: The user now loves cruises.
    answer: No
  - old: The user plays golf weekly.
    new: The user stopped playing golf.
    answer: No
  - old: The user keeps notes in Evernote.
    new: The user switched from Evernote to Joplin.
    answer: No
  - old: The shop sells candles.
    new: The user moved the shop from Wix to Shopify.
    answer: Yes
  - old: Ana is the user's sister.
    new: Ana now lives in York.
    answer: Yes
  - old: The user bought the drill for $90.
    new: The drill doesn't hold a charge.
    answer: Yes
  - old: The user enjoys jazz.
    new: The user now goes to jazz clubs.
    answer: Yes
  - old: The tent has two doors.
    new: The user replaced the tent's poles.
    answer: Yes
  - old: The shop is hosted in Frankfurt.
    new: The user switched the shop from PayPal to Stripe.
    answer: Yes
  - old: The user dislikes cruises.
    new: The user no longer enjoys cruises.
    answer: Yes
  - old: The user owns a Singer.
    new: The Singer isn't good for denim.
    answer: Yes
