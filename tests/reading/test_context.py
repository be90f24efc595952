import pytest

from tests.vault.builders import add, edit, month
from wikiwright.inference.engine import Generated, Usage
from wikiwright.vault.record.edits import Supersede

PARROT = "tests.reading.test_context:Parrot"


class Parrot:
    """Answers with its own name."""

    def __init__(self, name):
        self.name = name

    def generate(self, requests):
        assert "shed of Ines" in requests[0].chat.question
        return [Generated(self.name, self.name.endswith("..."), Usage(1))]


def test_the_pack_follows_links_to_pages_that_share_no_word_with_the_question(run):
    text = run("context", "How do I look after my bicycle?")

    assert text.startswith("## Surly Troll (type: bicycle; drivetrain: Shimano Alfine")
    assert "needs an oil bath" in text
    assert "Oolong" not in text


def test_current_facts_come_first_and_each_cites_its_conversation(run):
    pack = run("context", "Where do I park my bicycle?", "--json")

    current, past = pack["text"].split("## No longer true")
    number = [source["id"] for source in pack["sources"]].index("shed") + 1
    assert f"in the shed of Ines. [{number}]" in current
    assert f"[{number}] 2025-06-02 conv:shed" in past
    assert "in the hall" in past and "in the hall" not in current


def test_a_statement_superseded_on_one_page_is_not_current_on_another(wiki, run):
    said = "Ines borrows the Surly Troll."
    wiki.land(
        edit("Ines", add("lent-1", said, chat="loan")),
        edit(
            "Surly Troll",
            add("lent-2", said, chat="loan"),
            Supersede(claim="lent-2", by="new", until=month(6)),
        ),
    )

    current, past = run("context", "What does Ines borrow?").split("## No longer true")
    assert said not in current and past.count(said) == 1


@pytest.mark.parametrize("budget", [200, 260, 333, 500, 800])
def test_the_budget_counts_bytes_and_keeps_the_best_fact(wiki, run, budget):
    wiki.land(edit("Ines", *(add(f"r{n}", f"Инес чинит колёса {n} раз.") for n in range(20))))

    text = run("context", "Who is my neighbour?", "--budget", str(budget))

    assert len(text.encode()) <= budget
    assert "Ines is the user's neighbour. [1]" in text


@pytest.mark.parametrize("question", ["What is my favourite opera?", "Do I own a piano?", "?"])
def test_it_says_when_nothing_is_on_file(run, question):
    assert run("context", question) == "Nothing on file about that.\n"


def test_it_names_the_part_of_a_question_that_is_not_on_file(run):
    assert run("context", "Is my bicycle insured?").endswith("No article mentions: insured\n")


def test_ask_cites_what_the_pack_supports_and_marks_the_rest(run):
    said = "You park it in the shed of Ines [7]. Thieves love unlocked garages. It has 21 gears."

    answer = run("ask", "Where is my bicycle?", "--engine", PARROT, "--model", said, "--json")

    assert answer["text"] == (
        "You park it in the shed of Ines. [1] Thieves love unlocked garages. [not in the wiki] "
        "It has 21 gears. [not in the wiki]"
    )
    assert [source["id"] for source in answer["sources"]] == ["shed"]


def test_ask_refuses_a_runaway_answer(run):
    output = run("ask", "bicycle", "--engine", PARROT, "--model", "and and...", status=1)

    assert "no usable answer" in output


def test_ask_loads_no_model_when_nothing_is_on_file(run):
    assert "Nothing on file" in run("ask", "Which opera?", "--engine", "absent:Engine")
