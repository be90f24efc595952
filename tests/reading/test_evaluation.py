from pathlib import Path

import pytest

from wikiwright.errors import WikiwrightError
from wikiwright.evaluation.plain_search import TranscriptSearch
from wikiwright.evaluation.questions import load_questions, score_questions, summarize

QUESTIONS = """
version: 1
questions:
  - {question: "Which tea do I like?", facts: [[oolong]]}
  - {question: "How do I look after my bicycle?", hops: 2, facts: [[Alfine, "oil|grease"]]}
  - {question: "Who is Ines?", facts: [[neighbour], [Ines, gears]]}
  - {question: "Which opera do I like?", facts: []}
"""
MESSAGES = ["I like Oolong tea.", "My bicycle has an Alfine.", "The Alfine needs oil."]


def test_both_methods_are_scored_on_the_same_facts(wiki, tmp_path):
    (tmp_path / "q.yaml").write_text(QUESTIONS)

    scored = score_questions(wiki.root, load_questions(tmp_path / "q.yaml"), MESSAGES)

    assert [one.wiki.right for one in scored] == [True, True, False, True]
    assert [one.bm25.right for one in scored] == [True, False, False, False]
    everything = summarize(scored)["all"]
    assert (everything["facts"], everything["wiki_facts"], everything["bm25_facts"]) == (4, 3, 1)


# With no words at all, bm25s divides by a mean length of zero.
@pytest.mark.filterwarnings("ignore:invalid value")
def test_the_baseline_ranks_rare_words_first_and_keeps_to_the_budget():
    search = TranscriptSearch(["red hat", "red coat", "green scarf", "red sock"])

    assert search.passages("red scarves scarf", 20) == ["green scarf", "red hat"]
    assert search.passages("opera", 20) == search.passages("?", 20) == []
    assert TranscriptSearch(["?!"]).passages("opera", 20) == []


@pytest.mark.parametrize("text", ["", "[", "version: 2", "{version: 1, questions: [{facts: []}]}"])
def test_a_bad_file_is_explained(tmp_path, text):
    (tmp_path / "q.yaml").write_text(text)

    with pytest.raises(
        WikiwrightError, match=r"Can't use .*q\.yaml \(.+\)\. See docs/reference/scoring\.md"
    ):
        load_questions(tmp_path / "q.yaml")


def test_the_command_scores_the_projects_own_questions(run):
    root = Path(__file__).parents[2]
    arguments = [str(root / "examples"), "--questions", str(root / "benchmarks/questions.yaml")]

    summary = run("eval", *arguments, "--json")["summary"]

    # This vault wasn't built from the examples, so only the baseline can find their facts.
    assert summary["all"]["wiki_facts"] == 0 < summary["all"]["bm25_facts"]
    assert "- Who is Wanjiru?" in run("eval", *arguments)
