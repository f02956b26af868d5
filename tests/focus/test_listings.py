import json

import pytest

from webmill.focus import listings
from webmill.focus.markup import Markup
from webmill.focus.searches import Search
from webmill.focus.settings import HiddenSettings

ROOT = "http://a.test"
MENU = (
    "<ul>"
    + "".join(f"<li><a href=/{n}>A long entry of the menu</a>" for n in "1abcdef")
    + "<li><a href=/find/more>More</a>"
    + "</ul>"
)
RESULTS = "".join(
    f"""<div class={"odd" if n % 2 else "even"}>
    <h3><a href='/{n}?hl=rye&v=1'>The title of {n}</a></h3> <a href=/by/{n}>Ann</a>
    <a href=/find?q=more+like+{n}>Many more pages that are like this</a></div>"""
    for n in (1, 2)
)


def markup(html, term="rye"):
    return Markup(html.encode(), "text/html", f"{ROOT}/find?q={term}")


def read(html, **given):
    template = f"{ROOT}/find?q={{query}}"
    empty = markup(f"{MENU}<p><a href=/new?name={listings.NONSENSE}>Write it</a></p>", "x")
    menu = [link[:2] for link in listings.links_of(empty)]
    search = Search(templates=[template], blank=template, menu=menu)
    page = markup(f"{MENU}<p><a href=/new?name=rye>Write it</a></p>{html}")
    return listings.read_html(page, search, "rye", 1, HiddenSettings(**given))


def test_results_are_told_from_menus_bylines_and_other_searches():
    assert read(RESULTS) == ([f"{ROOT}/1?v=1", f"{ROOT}/2?v=1"], None)
    assert read("") == ([], None)


@pytest.mark.parametrize(
    ("pager", "expected"),
    [
        ("<link rel=next href=/p/2>", "/p/2"),
        ("<a href=?q=rye&p=9>»</a> <a href=?q=rye&p=2>2</a>", "/find?q=rye&p=2"),
        ("<a href=/next-issue>Next</a> <a href=/page/2/?q=rye>Older posts →</a>", "/page/2/?q=rye"),
        ("<a href=?cursor=x><img alt='Next page'></a>", "/find?cursor=x"),
        (
            "<form><input name=q value=rye><button>Go</button><button name=n>Next</button>",
            "/find?q=rye&n=",
        ),
        ("<form method=post><input name=q value=rye><button name=n>Next</button></form>", None),
        ("<form><input name=q value=rye><button>Go<button formmethod=post>Next</form>", None),
        ("<form><input name=basket value=3><button name=n>Next</button></form>", None),
        ("<a href=?q=rye&p=0>Previous</a> <a href=?q=rye&p=1>1</a>", None),
    ],
)
def test_the_next_page_is_found(pager, expected):
    listing = read(RESULTS + pager)
    assert (len(listing.results), listing.next) == (2, expected and ROOT + expected)


def test_selectors_overrule():
    assert read(RESULTS, results=".even > a:first-of-type", next="ul") == (
        [f"{ROOT}/by/2"],
        f"{ROOT}/1",
    )


@pytest.mark.parametrize(
    "given", [{}, {"results": "data.hits.url"}, {"results": "data.hits.id", "result_url": "/d/{}"}]
)
def test_json_is_read_by_path_or_by_itself(given):
    hits = [{"id": 1, "url": "/d/1"}, {"id": "a b", "url": "/d/a b"}, None]
    answer = {"ads": [{"url": "/ad"}], "data": {"hits": hits}, "next": "?p=2"}
    listing = listings.read_json(
        json.dumps(answer).encode(), f"{ROOT}/api", HiddenSettings(**given)
    )
    assert listing == ([f"{ROOT}/d/1", f"{ROOT}/d/a%20b"], f"{ROOT}/api?p=2")
