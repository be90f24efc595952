"""A statement must stay true when it is read long after it was said."""

from datetime import UTC, datetime

import pytest

from tests.stages.says import Says
from wikiwright.domain.claims import Statement
from wikiwright.domain.dates import as_of, undated, with_dates
from wikiwright.stages.timing import anchored, without_invented_times

A_FRIDAY = datetime(2026, 1, 2, tzinfo=UTC)


def stated(text, kind="fact", wording=None):
    return Statement("s", "c", "m", 0, text, [text], text, kind=kind, wording=wording or text)


@pytest.mark.parametrize(
    ("kind", "lean", "said", "ending"),
    [
        ("fact", 1, A_FRIDAY, " (said on 2026-01-02)."),
        ("plan", 1, A_FRIDAY, " (said on 2026-01-02)."),
        ("plan", -1, A_FRIDAY, " (as of 2026-01)."),
        ("fact", -1, A_FRIDAY, "."),
        ("learned", 1, A_FRIDAY, "."),
        ("plan", 1, None, "."),
    ],
)
def test_a_time_that_counts_from_the_chat_gets_its_day(kind, lean, said, ending):
    statement = stated("The user fires the kiln tonight.", kind)
    text = anchored(Says(lean=lean), statement, statement.text, said)
    assert (text, undated(text)) == (f"The user fires the kiln tonight{ending}", statement.text)


def test_plans_say_when():
    assert as_of("The user plans a trip.", A_FRIDAY) == "The user plans a trip (as of 2026-01)."


def test_a_statement_with_its_date_needs_no_other():
    statement = stated("The user flies on 2026-01-03.", "plan", "The user flies [+1 day].")
    assert anchored(Says(), statement, statement.text, A_FRIDAY) == statement.text


@pytest.mark.parametrize(
    ("marker", "dated", "undated"),
    [
        ("[-2 day]", "on 2025-12-31", "2 days before the chat"),
        ("[last Friday]", "on 2025-12-26", "on the Friday before the chat"),
        ("[next Monday]", "on 2026-01-05", "on the Monday after the chat"),
        ("[+1 week]", "in the week of 2026-01-05", "1 week after the chat"),
        ("[-1 month]", "in 2025-12", "1 month before the chat"),
        ("[today]", "on 2026-01-02", "on the day of the chat"),
    ],
)
def test_relative_times_become_dates(marker, dated, undated):
    assert (with_dates(marker, A_FRIDAY), with_dates(marker, None)) == (dated, undated)


@pytest.mark.parametrize(
    ("wording", "dated", "bare"),
    [
        ("Jo sold it [-1 day].", "Jo sold it on 2026-01-01.", "Jo sold it."),
        ("Jo left [-1 year] and rests.", "Jo left in 2025 and rests.", "Jo left and rests."),
        ("It is booked for [+1 day].", "It is booked for 2026-01-03.", "It is booked."),
        ("Jo is out until [+1 week].", "Jo is out until the week of 2026-01-05.", "Jo is out."),
    ],
)
def test_a_marker_becomes_a_date_only_if_the_chat_told_a_time(wording, dated, bare):
    def written(lean):
        return with_dates(without_invented_times(Says(lean=lean), wording, ["…"]), A_FRIDAY)

    assert (written(1), written(-1)) == (dated, bare)


def test_an_earlier_turn_may_have_told_the_time():
    model = Says()
    model.lean = lambda prompt, text: 1 if "tomorrow" in text else -1
    wording = "The user flies [+1 day]."
    assert without_invented_times(model, wording, ["yes", "Is it tomorrow?"]) == wording


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("The user fell [last night].", "The user fell last night."),
        ("The user fell [-3 hour] on the ice.", "The user fell on the ice."),
        ("The user fell [-1 day].", "The user fell [-1 day]."),
        ("The user's log says [WARN].", "The user's log says [WARN]."),
    ],
)
def test_a_marker_that_code_cannot_read_never_reaches_a_page(written, kept):
    said = ["i fell last night and the log says [WARN]"]

    assert without_invented_times(Says(lean=1), written, said) == kept
