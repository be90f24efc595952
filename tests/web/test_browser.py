"""The page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.vault.builders import add, edit
from tests.web.conftest import HOSTILE
from wikiwright.vault.record import read_decisions

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
PAGES = (
    "/",
    "/wiki",
    "/wiki/Surly_Troll",
    "/wiki/Surly_Troll/history",
    "/failed",
    "/drafts",
    "/search?q=oil",
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, client):
    # With the content policy off, it is the escaping itself that is tested.
    with browser.new_context(base_url=str(client.base_url), bypass_csp=True) as context:
        yield context.new_page()


def test_a_reader_searches_sees_the_quote_and_walks_the_links(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("commuting")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Surly Troll").click()

    page.locator(".cite").first.hover()
    assert page.locator(".quote:visible q").all_inner_texts() == ["I ride my Surly Troll to work"]

    page.locator(".infobox").get_by_role("link", name="Shimano Alfine").click()
    expect(page.locator("#backlinks")).to_contain_text("Surly Troll drivetrain")


def test_retry_reopens_only_its_own_job(page, job_states):
    page.goto("/failed")
    page.get_by_role("button", name="Retry", exact=True).first.click()

    expect(page.get_by_text("Runaway.")).to_have_count(1)
    assert job_states() == ["pending", "failed"]
    page.goto("/")
    expect(page.locator("h1")).to_have_text("Waiting for a worker")


def test_drafts_are_promoted_and_rejected_beside_their_source(page, wiki, pool, drafts):
    page.goto("/drafts")
    expect(page.locator("mark").first).to_have_text("I might learn the oboe.")
    page.get_by_role("button", name="Promote").first.click()
    expect(page.locator(".statement")).to_have_count(1)
    page.get_by_role("button", name="Reject").click()

    expect(page.get_by_text("No draft is waiting.")).to_be_visible()
    verdicts = {id: review.verdict for id, review in read_decisions(wiki.root).reviews.items()}
    assert verdicts == {"first": "promoted", "second": "rejected"}
    with pool.connection() as conn:
        assert conn.execute("SELECT FROM jobs WHERE key LIKE '%first%'").fetchone() is not None


def test_hostile_text_stays_text(page, wiki, job_states, drafts):
    wiki.land(edit("Quoted", add("x", HOSTILE, HOSTILE[:40], quotes=(HOSTILE,))))
    wiki.path("Typed").write_text(
        f"---\nnote: '<script>1</script> [[Ines|<img src=/fetched>]]'\n---\n{HOSTILE}[^\"><img>]"
        f'\n\n## {HOSTILE}\n\nA [[Ines#"><img src=/fetched>|<script>]]\n\n[^"><img>]: {HOSTILE}\n'
    )
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    for path in (
        "/wiki/Quoted",
        "/wiki/Typed",
        "/wiki/Quoted/history",
        "/failed",
        "/drafts",
        "/search?q=ran",
    ):
        page.goto(path)
        assert "document.title" in page.locator("main").inner_text()
        assert page.locator("main script, main img, [href^=javascript]").count() == 0
    assert not [url for url in requested if "fetched" in url]


def test_every_page_fits_a_phone_and_has_a_dark_side(page, job_states, drafts):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in PAGES:
        assert "default-src 'none'" in page.goto(path).headers["content-security-policy"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
