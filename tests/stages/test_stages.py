"""From a claim to its place: the checks that code makes around each model call."""

from datetime import UTC, datetime

import pytest

from tests.stages.says import Says
from wikiwright.domain.claims import Claim, Source
from wikiwright.errors import WikiwrightError
from wikiwright.stages import infobox, reconcile, route, sections, tighten
from wikiwright.stages.exchanges import About
from wikiwright.stages.standing import decide_filing
from wikiwright.vault.policy.meta_pages import Policy
from wikiwright.vault.record.edits import Repeat, Supersede


def said(text, month=1, subject="Brannock"):
    date = datetime(2026, month, 1, tzinfo=UTC) if month else None
    source = Source(id=f"c{month}", origin="test", title="t", date=date)
    return Claim(
        id=f"{month}:{text}", statement=text, subject=subject, text=text, quotes=(text,),
        role="user", source=source, message=f"m{month}", position=0, offset=0, date=date,
    )  # fmt: skip


def test_a_long_article_offers_its_usual_headings_and_a_fixed_number_of_others():
    model, offered = Says("part 2"), []
    model.write = lambda prompt, text, choices: offered.append(choices) or "part 2"
    present = ["Features", "History", *(f"Part {n}" for n in range(30))]

    headings = sections.headings_on_offer(said("Lids stick."), "thing", Policy({}).layout, present)
    chosen = sections.shelve(model, "Lids stick.", headings)

    assert chosen == "Part 2"
    assert offered[0].split("; ") == [
        "Overview",
        "Features",
        "Use",
        "Problems and fixes",
        *present[2:8],
    ]


@pytest.mark.parametrize(
    ("name", "shortlist"),
    [
        ("K 200", ["Brannock K200"]),
        ("Brannock K200X", []),
        ("Brannock K200 Pro", []),
        ("Brannock", []),
        ("tomato seedling", ["tomato seedlings"]),
        ("Honda 250cc", []),
    ],
)
def test_shortlist(name, shortlist):
    index = route.NameIndex()
    for known in ("Brannock K200", "tomato seedlings", "Yamaha 250cc"):
        index.add(known)
    assert index.shortlist(name) == shortlist


def test_the_title_is_the_earliest_full_name():
    assert route.choose_title(["K200", "Brannock K200", "Brannock Steel K200"]) == "Brannock K200"
    assert route.choose_title(["iPod touch"]) == "iPod touch"


def test_abbreviations_widen_a_shortlist_that_names_leave_empty():
    index = route.NameIndex()
    for known in ("Kubernetes", "Amazon Web Services", "Kettle"):
        index.add(known)
    assert index.shortlist("k8s") == []
    assert [index.widened(Says(), name) for name in ("k8s", "AWS", "Graz")] == [
        ["Kubernetes"], ["Amazon Web Services"], [],
    ]  # fmt: skip


def test_a_name_with_one_more_last_word_is_worth_asking_about():
    index = route.NameIndex()
    index.add("Bramley")

    assert index.shortlist("Bramley apple") == ["Bramley"]
    assert index.shortlist("Bramley Baths Trust") == []


def test_initials_find_a_name_in_the_plural_and_across_a_hyphen():
    index = route.NameIndex()
    for known in ("Rigid inflatable boats", "Self-raising flour", "Kubernetes"):
        index.add(known)

    assert index.abbreviations("RIBs") == ["Rigid inflatable boats"]
    assert index.abbreviations("K8s") == ["Kubernetes"]
    assert index.abbreviations("SRF") == ["Self-raising flour"]
    assert index.abbreviations("RIGIB") == ["Rigid inflatable boats"]
    assert index.abbreviations("RIGID") == index.abbreviations("Rigib") == []


def test_verdicts_follow_the_messages_dates():
    owns, sold = said("The user owns a Brannock.", 1), said("The user sold the Brannock.", 3)
    verdict, model = Supersede(claim=owns.id, by=sold.id, until=sold.date), Says("outdated")
    assert reconcile.judge(model, owns, sold) == reconcile.judge(model, sold, owns) == verdict
    assert reconcile.judge(Says("unrelated"), owns, sold) is None
    undated = said("The user sold the Brannock.", None)
    assert getattr(reconcile.judge(model, owns, undated), "claim", None) != owns.id


@pytest.mark.parametrize("verdict", ["outdated", "same"])
def test_one_passing_event_neither_outdates_nor_repeats_another(verdict):
    first, second = (said("The user paid for a taxi.", 1), said("The user took a taxi.", 2))
    assert reconcile.judge(Says(verdict), first, second) is not None
    assert reconcile.judge(Says(verdict, once=1), first, second) is None
    # One conversation may go on for months.
    later = second.model_copy(update={"source": first.source})
    assert reconcile.judge(Says(verdict, once=1), first, later) is None


def test_neither_a_wish_nor_the_same_with_more_detail_outdates_a_fact():
    old, fuller = said("The user rides a Brompton."), said("The user rides a red Brompton C6.", 2)
    wish = said("The user wants a Tern.", 2).model_copy(update={"kind": "plan"})

    assert reconcile.judge(Says("outdated"), old, wish) is None
    assert reconcile.judge(Says("outdated"), old, fuller) is None
    ended = said("The user no longer rides a Brompton.", 2)
    assert isinstance(reconcile.judge(Says("outdated", lean=-1), old, ended), Supersede)


@pytest.mark.parametrize(("lean", "type_name"), [(0.5, None), (3, "project")])
def test_it_takes_a_clear_answer_to_make_a_project(lean, type_name):
    model = Says("project", lean)
    model.write = lambda prompt, **fields: "Inkwell"

    filing = decide_filing(model, "Inkwell has three folders.", ["Inkwell"], "Writing", False)

    assert (filing.name, filing.type) == (0, type_name)


def test_an_event_can_be_corrected_in_the_same_sitting():
    wrong = said("The user paid 9 euros for a taxi.")
    right = said("The user paid 19 euros for a taxi.").model_copy(
        update={"position": 2, "message": "next"}
    )
    verdict = reconcile.judge(Says("outdated", once=1), wrong, right)
    assert verdict == Supersede(claim=wrong.id, by=right.id, until=right.date)


def test_two_claims_share_a_sentence_only_if_nothing_is_lost():
    owns, again = said("The user owns a Brannock."), said("The user has a Brannock.", 2)
    assert reconcile.judge(Says("same"), owns, again) == Repeat(claim=again.id, kept=owns.id)
    assert reconcile.judge(Says("same", lean=-1), owns, again) is None
    assert reconcile.judge(Says("same"), owns, said("The user has 2 Brannock.", 2)) is None


def test_a_repeat_may_open_in_another_way_and_spell_a_name_in_another_case():
    first = said("In Tide Table, a day starts at noon.")
    again = said("Tide-table starts each of its days at noon.", 2)
    assert reconcile.judge(Says("same"), first, again) == Repeat(claim=first.id, kept=again.id)


def test_of_one_message_a_statement_may_repeat_another_but_never_outdates_it():
    short = said("The user's kiln trips the fuse.")
    full = said("The user's kiln trips the fuse at 900°.")
    other = said("The user's kiln is in the shed, by the fuse box.")

    assert reconcile.rivals(Says(), short, [(full, True), (other, True)]) == [full]
    assert reconcile.judge(Says("outdated"), short, full) == Repeat(claim=short.id, kept=full.id)
    assert reconcile.judge(Says("outdated", lean=-1), short, full) is None


def test_rivals_are_the_nearest_claims_and_must_be_nearer_on_another_subject():
    new = said("Brannock runs on Shopify.", 2)
    wix, candles = (
        said("Brannock runs on Wix, Etsy and two market stalls."),
        said("It sells candles.", subject="Etsy"),
    )
    assert reconcile.rivals(Says(), new, [(candles, True), (wix, True)]) == [wix]
    assert reconcile.rivals(Says(), new, [(wix, False)]) == []


def test_far_claims_are_rivals_only_on_one_subject():
    model = Says()
    model.nearness = lambda text, others: [0.0] * len(others)
    new = said("Omar has settled in Cork.", 2).model_copy(update={"subject": "Omar"})
    his, hers = (
        said(f"{name} lives in Derry.").model_copy(update={"subject": name})
        for name in ("Omar", "Ines")
    )

    assert reconcile.rivals(model, new, [(hers, True), (his, True)]) == [his]
    areas = [c.model_copy(update={"subject": "Travel", "area": "Travel"}) for c in (new, his)]
    assert reconcile.rivals(model, areas[0], [(areas[1], True)]) == [areas[1]]


def test_infobox_values_come_from_the_claim():
    bought = said("The user bought a Brannock for $80.")
    assert infobox.find_value(Says("$80"), bought, "price") == "$80"
    assert infobox.find_value(Says("£1,200"), bought, "price") is None
    offered = ("owned", "price", "top_speed", "top_gear", "colour")
    assert infobox.fields_told(Says("none"), bought, offered) == ["owned"]
    assert infobox.fields_told(Says("top"), bought, offered[1:]) == ["top_speed", "top_gear"]
    assert infobox.find_value(Says("$80", lean=0.5), bought, "price") is None
    owned = [infobox.find_value(Says(a), bought, "owned") for a in ("has", "gone", "unknown")]
    assert owned == [True, False, None]


@pytest.mark.parametrize(
    ("answer", "chosen"),
    [("video game", "game"), ("app", "software"), ("game controller", None), ("baking", None)],
)
def test_a_type_is_one_on_offer(answer, chosen):
    manifest = "| game | thing | |\n| software | thing | |\n| type: software | app |"
    types = Policy({"Infobox_Schemas": manifest}).types
    assert infobox.choose_type(Says(answer), "Brannock", "I like Brannock.", types) == chosen


def test_a_broken_policy_page_is_named():
    with pytest.raises(WikiwrightError, match=r"Meta/Notability\.md"):
        _ = Policy({"Notability": "---\nconversations: many\n---\n"}).notability


@pytest.mark.parametrize(
    ("name", "known", "is_one"),
    [("Osk K 20", "K20", True), ("Osk 18V", "Tern 18V", False), ("Osk lathe", "Osk", False)],
)
def test_a_whole_name_with_its_model_number_needs_less_certainty(name, known, is_one):
    assert route.is_same(Says(lean=-0.5), name, known) == is_one


@pytest.mark.parametrize(
    ("subject", "heading", "shown"),
    [
        ("Sitemap", "Whether to add it", "Sitemap: Whether to add it"),
        ("Sitemap", "Adding a sitemap", "Adding a sitemap"),
        ("Rotaboard", "Working offline", "Working offline"),
        ("Programming", "Naming things", "Naming things"),
    ],
)
def test_on_a_projects_page_a_heading_names_its_subject(subject, heading, shown):
    about = About(subject, "Programming", heading, is_passing=True).within("Rotaboard")

    assert about == About("Rotaboard", "Programming", shown, is_passing=False)


@pytest.mark.parametrize("is_related", [True, False])
def test_claims_that_differ_in_their_names_are_rivals_if_they_share_a_subject(is_related):
    old = said("The user's in Bad Ischl, Upper Austria.", 1, "Home")
    new = said("The user's in Rio Tinto, Porto District, Portugal.", 6, "Travel")

    assert reconcile.rivals(Says(), new, [(old, is_related)]) == [old] * is_related


@pytest.mark.parametrize(("named", "is_kept"), [("it", False), ("Tern", True)])
def test_a_sentence_from_two_chats_keeps_each_name_where_it_stood(named, is_kept):
    claims = [said("The user exports Tern charts to Osk."), said("The user rents Tern monthly.", 2)]
    joined = f"The user exports Tern charts to Osk and rents {named} monthly."

    assert tighten.tighten(Says(joined), claims, grounded=True) == (joined if is_kept else None)
