"""From a passage to a checked statement: what code does around the model's answers."""

import pytest

from tests.stages.says import Says
from wikiwright.domain.evidence import Evidence
from wikiwright.errors import BadAnswerError
from wikiwright.ledger.knowledge.chunks import StoredMessage
from wikiwright.stages import grounding, segment
from wikiwright.stages.excerpt import Excerpt, evidence, gist
from wikiwright.stages.grounding import Reason
from wikiwright.stages.sentences import split_passages, split_sentences
from wikiwright.stages.state import kept_as, read_stated
from wikiwright.stages.subjects import choose_home, introduction, read_subjects
from wikiwright.vault.policy.meta_pages import Grounding


def turn(position, role, text):
    message = StoredMessage(f"m{position}", position, role, None, text, None)
    return evidence(message, split_passages(text)[0])


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("I met Dr. Ng. It cost $1.50!", ["I met Dr. Ng.", "It cost $1.50!"]),
        ("I read Jerome K. Jerome. Fine.", ["I read Jerome K. Jerome.", "Fine."]),
        ("Do:\n   a. Rinse it.\n   b. Dry it.", ["Do:", "a. Rinse it.", "b. Dry it."]),
        ("1. a kettle\n- a lamp", ["a kettle", "a lamp"]),
        ("我有一只猫。它很好。", ["我有一只猫。", "它很好。"]),
        ("See:\n```\nI own a yacht.\n```\nOdd.", ["See:", "Odd."]),
    ],
)
def test_sentences(text, sentences):
    found = split_sentences(text)
    assert [s.text for s in found] == [text[s.start : s.end] for s in found] == sentences


def test_long_text_is_cut_into_pieces_with_nothing_lost():
    text = " ".join(f"word{n}" for n in range(900))
    assert max(len(passage.text) for passage in split_passages(text)) <= 300
    assert " ".join(passage.text for passage in split_passages(text)) == text
    assert " ".join(segment.windows([text])) == text
    assert segment.cut(2, 12, {4}, 5) == [(2, 4), (4, 9), (9, 12)]


def test_a_passage_never_spans_pasted_code():
    passages = split_passages("I ski. I skate.\n```\nboom\n```\nOdd.")
    assert [passage.text for passage in passages] == ["I ski. I skate.", "Odd."]


def test_a_long_reply_keeps_its_options_in_order():
    options = [f"{n}. {name} is one way to go about this job." for n, name in enumerate("ABC", 1)]
    reply = StoredMessage(
        "m", 1, "assistant", None, "Well now. " * 40 + "\n" + "\n".join(options), None
    )
    quotes = [piece.quote[0] for piece in gist(Says(), reply, "the second")]
    assert [letter for letter in quotes if letter in "ABC"] == ["A", "B", "C"]


def test_only_the_turns_that_give_a_statement_words_are_its_evidence():
    aside, offer = turn(0, "user", "Nice weather today"), turn(1, "assistant", "Render or Heroku?")
    excerpt = Excerpt(turn(2, "user", "the first"), (aside, offer))
    assert excerpt.leaned_on("The user chose Render.") == (offer,)


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("The user's brother keeps bees.", "My brother keeps bees, sadly."),
        ("The user's Osk Filter leaks.", "I got an Osk Filter today. It leaks."),
        ("Der Bruder hält Bienen.", None),
    ],
)
def test_a_statement_quotes_only_the_sentences_that_it_rests_on(statement, quote):
    text = "I got an Osk Filter today. It leaks. My brother keeps bees, sadly."
    cited = Excerpt(turn(0, "user", text)).cited(statement, shortest=20)
    assert cited.quote == (quote or text) == text[cited.offset :][: len(cited.quote)]


def test_an_answer_gives_statements_with_kinds_and_only_secrets_that_were_told():
    answer = (
        "fact: The user skis\n- Rule: Never wax.\nsecret: elk-88\nsecret: invented\nAnything else?"
    )
    stated = read_stated(answer, "I ski. Never wax. The locker is elk-88")
    assert stated.statements == [("fact", "The user skis."), ("rule", "Never wax.")]
    assert stated.secrets == ["elk-88"]
    assert read_stated("rule: Use `uv`.", "").statements == [("rule", "Use uv.")]
    assert read_stated("Nothing.", "hello").statements == []
    with pytest.raises(BadAnswerError):
        read_stated("I can't help with that.", "hello")


@pytest.mark.parametrize(
    ("quotes", "reason"),
    [
        ([], Reason.ABSENT),
        (["a ﬁne  kettle from Leeds"], None),
        (["A FINE KETTLE FROM LEEDS"], Reason.NOT_IN_SOURCE),
        (["fine kettle"], Reason.TOO_SHORT),
        (["I ski."], None),
        (["a fine kettle from Leeds"] * 11, Reason.TOO_PLENTIFUL),
    ],
)
def test_quotes(quotes, reason):
    sources = ["I own a fine kettle\nfrom Leeds.", "I ski."]
    assert grounding.check_quotes(quotes, sources, Grounding()) == reason


@pytest.mark.parametrize(
    ("statement", "source", "kept"),
    [
        ("The user has a piano.", "Ich habe ein Klavier.", True),
        ("The user paid €1,200 [-2 day].", "Vorgestern zahlte ich 1.200 €.", True),
        ("The user owns a Brompton.", "i got a bromton", True),
        ("The user paid $90 for a kettle.", "I paid $80 for a kettle.", False),
        ("The user owns a Brompton kettle.", "I own a kettle.", False),
        ("The user's logs are in /var/tern/out.log.", "logs go to `/var/tern/out.log` now", True),
        ("The user's logs are in /var/log/tern.log.", "logs go to /var/tern/out.log now", False),
        ("The user builds with --release.", "I build with --released", False),
        ("The user's site is tern.example.org.", "my site is tern.example.com", False),
        ("The user uses Node.js.", "i use node js", True),
    ],
)
def test_any_wording_passes_but_no_name_or_number_that_the_source_lacks(statement, source, kept):
    assert (grounding.support_for(Says(), statement, "", source) > 0) == kept
    assert grounding.support_for(Says(lean=-1), statement, "", source) < 0


@pytest.mark.parametrize(
    ("answer", "names", "area"),
    [
        ("omar (cousin); Fiat Panda | family", ["Omar (cousin)", "Fiat Panda"], "Family"),
        ("Omar (boss); Atlantis; drives; user | ../etc", ["Omar"], "Personal life"),
        ("Omar; user's cousin | Family", ["Omar (cousin)"], "Family"),
        ("Omar (Fiat) | Family", ["Omar"], "Family"),
        ("none", [], "Personal life"),
    ],
)
def test_subjects_are_names_that_the_statement_holds(answer, names, area):
    found = read_subjects(answer, "The user's cousin Omar drives a Fiat Panda.")
    assert (found.names, found.area) == (names, area)


@pytest.mark.parametrize(
    ("kind", "lean", "is_kept"),
    [
        ("plan", 1, False),
        ("plan", 2, True),
        ("fact", 1, True),
        ("fact", -1, False),
        ("rule", -1, True),
    ],
)
def test_a_plan_must_be_more_clearly_worth_keeping_than_a_fact_and_a_rule_less(kind, lean, is_kept):
    assert kept_as(Says(lean=lean), "The user wants a kiln.", kind) == (kind if is_kept else None)


@pytest.mark.parametrize(
    ("passage", "is_repeat"),
    [
        ("Which glaze suits it?", True),
        ("It is electric.", False),
        ("It is red.", False),
        ("That kiln needs a shelf.", True),
        ("Would an electric wheel take much more space than a kick wheel does?", True),
    ],
)
def test_a_statement_must_tell_something_of_its_own_passage(passage, is_repeat):
    def said(quote):
        return Evidence(message="m", position=0, offset=0, role="user", quote=quote)

    excerpt = Excerpt(said(passage), (said("I fire stoneware in a Skutt kiln."),))

    statement = "The user's electric Skutt stoneware kiln is red."
    assert excerpt.only_repeats(Says(), statement) == is_repeat
    assert not excerpt.only_repeats(Says(lean=-9), statement)


@pytest.mark.parametrize("other", ["van", "partner"])
def test_what_is_someone_elses_is_no_relation_to_the_user(other):
    assert read_subjects(f"Omar ({other}) | Family", f"Omar's {other} is away.").names == ["Omar"]


def test_a_price_is_no_name():
    assert read_subjects("Kobo; £90 | Books", "The user paid £90 for a Kobo.").names == ["Kobo"]


def test_a_home_is_one_on_offer_or_else_the_area():
    choices = ["Omar (cousin)", "Fiat Panda", "Family"]
    homes = [choose_home(Says(answer), "", choices) for answer in ("omar.", "Fiat Panda", "Cars")]
    assert homes == [0, 1, 2]


def test_who_a_person_is_becomes_a_statement_of_its_own():
    news = "The user's cousin Omar lives in Graz."
    assert introduction("Omar (cousin)", news) == "Omar is the user's cousin."
    assert introduction("Omar (cousin)", "Omar is the user's cousin.") is None


def test_a_kind_that_the_model_made_up_loses_no_statement():
    answer = "**Habit:** The user skis\nWinter sport 2: The user skates.\nerror: 404"
    assert read_stated(answer, "I ski and skate").statements == [
        ("fact", "The user skis."),
        ("fact", "The user skates."),
    ]


@pytest.mark.parametrize(
    ("line", "message", "secret"),
    [
        ("The locker code is elk-88.", "my locker opens with elk-88", "elk-88"),
        ("The user's password is marmalade.", "the password is marmalade", "marmalade"),
        ("correct horse staple", "log in with correct horse staple", "correct horse staple"),
    ],
)
def test_a_secret_is_found_though_the_model_wrote_a_sentence_about_it(line, message, secret):
    assert read_stated(f"secret: {line}", message).secrets == [secret]


@pytest.mark.parametrize(
    ("statement", "message", "least"),
    [
        ("The user's Osk has a fine mesh.", "my osk has a fine mesh!", 0),
        ("In Rotaboard, never push to main.", "And never push to main", 0),
        ("The user keeps eight beehives behind the old barn.", "Tengo ocho colmenas.", 5.5),
    ],
)
def test_a_copy_needs_no_more_support_and_a_translation_the_most(statement, message, least):
    assert grounding.least_support(statement, [message], "rotaboard") == least


def test_a_correction_is_held_against_the_words_that_it_corrects():
    said = ["oops, the 14 inch", "My laptop is a Corvane 16 inch, and it runs hot."]

    assert grounding.least_support("The user's laptop is a Corvane 14 inch.", said) == 0


@pytest.mark.parametrize(
    ("rest", "name"),
    [
        (" S.", "Osk 40 S"),
        (" S for tea.", "Osk 40 S"),
        (" SD card.", "Osk 40"),
        (" I own.", "Osk 40"),
    ],
)
def test_a_name_keeps_the_letter_of_its_model(rest, name):
    assert read_subjects("Osk 40 | Home", f"The user likes the Osk 40{rest}").names == [name]
