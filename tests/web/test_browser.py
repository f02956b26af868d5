"""The pages in Chromium."""

import re
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import cli
from tests.web.support import BEARER, COPIED, MARKUP, PIPELINE_PAGES, PUBLIC_PAGES

PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=30_000)


@pytest.fixture
def tab(browser, client):
    """Fails the test on any error in the console, and on a request to another server."""
    base, faults = str(client.base_url), []
    with browser.new_context(base_url=base, extra_http_headers=BEARER) as context:
        context.set_default_timeout(30_000)
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: said.type == "error" and faults.append(said.text))
        tab.on("request", lambda to: to.url.startswith((base, "file:")) or faults.append(to.url))
        yield tab
    assert faults == []


def assert_sound(tab, **options):
    found = Axe().run(tab, options={"preload": False, "resultTypes": ["violations"], **options})
    assert not found.violations_count, f"{tab.url}\n{found.generate_report()}"
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), tab.url
    assert tab.locator("img, script:not([src]), a[href^=javascript]").count() == 0, tab.url


def test_every_page_is_accessible_and_fits_a_phone_in_light_and_dark(tab):
    tab.set_viewport_size(PHONE)
    for number, path in enumerate(PUBLIC_PAGES + PIPELINE_PAGES):
        tab.emulate_media(color_scheme=["light", "dark"][number % 2])
        assert tab.goto(path).ok
        assert_sound(tab)


def test_search_by_keyboard(tab, collection):
    tab.goto("/")
    field = tab.get_by_role("combobox")
    field.blur()
    tab.keyboard.type("/rye bre")
    expect(tab.get_by_role("option").first).to_contain_text("rye bread")
    tab.keyboard.press("ArrowDown")
    assert_sound(tab)
    tab.keyboard.press("Enter")
    expect(tab).to_have_url("/search?q=rye+bread")
    titles = [hit.title or hit.id for hit in collection.search("rye bread", k=20)]
    expect(tab.locator(".hit h2")).to_have_text(titles[:10])
    tab.get_by_role("link", name="Next").press("Enter")
    expect(tab.locator(".hit h2")).to_have_text(titles[10:])


def test_the_address_holds_the_whole_state(tab, collection):
    tab.goto("/search?q=flour+whaet")
    tab.get_by_role("link", name="flour wheat").click()
    tab.locator("section", has_text="Sites").get_by_role("link").last.click()
    tab.get_by_role("link", name="Explain scores").click()
    site, count = collection.search("flour wheat", facets=True).facets.sites[-1]
    expect(tab).to_have_url(f"/search?{urlencode({'q': 'flour wheat', 'site': site})}&explain=1")
    expect(tab.locator(".status")).to_contain_text(f"{count} page")
    expect(tab.locator(".hit table").first).to_contain_text("PageRank")


def test_markup_from_pages_logs_and_queries_stays_text(tab):
    tab.goto(f"/search?{urlencode({'q': f'heron {MARKUP}'})}")
    expect(tab.get_by_role("combobox")).to_have_value(f"heron {MARKUP}")
    tab.get_by_role("link", name=f"heron {MARKUP}").click()
    expect(tab.locator("h1")).to_have_text(f"heron {MARKUP}")
    tab.goto("/search?q=rye")
    expect(tab.locator("section", has_text="Related queries")).to_contain_text("onerror")
    assert (tab.title(), tab.locator("img").count()) == ("rye · webmill", 0)


def test_copies_fold_and_the_checker_shows_passages_side_by_side(tab):
    tab.goto("/search?q=eels+heron")
    tab.get_by_text("1 copy").click()
    tab.get_by_role("link", name="twin-2").click()
    expect(tab.locator("section", has_text="Copies")).to_contain_text("twin-1 identical")
    tab.goto("/copies")
    essay = f"{MARKUP} I saw it. {COPIED.replace('waits', 'lurks', 1)}"
    tab.set_input_files("#file", {"name": "a.txt", "mimeType": "", "buffer": essay.encode()})
    expect(tab.locator("textarea")).to_have_value(essay)
    tab.get_by_role("button", name="Check").click()
    ours, theirs = (tab.locator(".sides p").nth(side) for side in (0, 1))
    expect(ours).to_contain_text("lurks")
    assert "lurks" not in "".join(ours.locator("mark").all_inner_texts())
    assert ours.bounding_box()["y"] == theirs.bounding_box()["y"]
    assert_sound(tab)


def test_the_fisheye_magnifies_and_a_click_refines_the_query(tab, collection):
    tab.goto("/keywords?q=flour")
    for drawing, query in (".fisheye", "flour"), (".roc", None):
        best = collection.suggest(query or tab.get_by_role("combobox").input_value()).narrow[0]
        keyword = tab.locator(f"{drawing} text").get_by_text(best.keyword, exact=True)
        width = keyword.bounding_box()["width"]
        keyword.hover()
        assert (keyword.bounding_box()["width"] > 1.2 * width) == (drawing == ".fisheye")
        keyword.click()
        expect(tab.get_by_role("combobox")).to_have_value(best.query)
        expect(tab.get_by_role("link", name=re.compile(f"See {best.hits} hit"))).to_be_visible()


def test_the_report_is_one_file_with_the_whole_pipeline(tab, rich_store, tmp_path):
    assert cli("report", tmp_path / "night.html", "-s", rich_store).returncode == 0
    tab.goto((tmp_path / "night.html").as_uri())
    expect(tab.locator("h2")).to_have_text(["Last run", "Crawl", "Links", "Words", "Tables"])
    expect(tab.get_by_role("group", name="Broken links")).to_contain_text("millet.html")
    expect(tab.locator("body")).to_have_css("margin-top", "0px")  # the policy lets its style in
    assert tab.locator("script, link, a:not([href^=http])").count() == 0
    assert_sound(tab, rules={"color-contrast": {"enabled": False}})  # the pages' test has that
    assert cli("report", tmp_path / "pages.parquet", "-s", rich_store).returncode == 2
