import re

import pytest

from webmill.errors import WebmillError
from webmill.focus.markup import Markup
from webmill.focus.searches import from_page, from_template
from webmill.focus.settings import HiddenSettings
from webmill.settings import resolve

LOGIN = "<form action=/in><input name=user><input type=password name=p disabled></form>"
NEWS = "<form action=/join><input name=email><button>Subscribe</button></form>"
TRAINS = """<form action=/trains><label for=a>Departure town</label><input id=a name=f1>
<table><tr><td>Arrives at:<td><input name=f2></table>
Class <select name=c><option value=2>Second<option value=1>First class</select>
<input type=radio name=way value=single checked><input type=radio name=way value=return></form>"""


def search_on(html, rows=({},), encoding="utf-8", **given):
    page = Markup(html.encode(encoding), f"text/html; charset={encoding}", "http://a.test/x/?old=1")
    chosen = HiddenSettings(**{"examples": ["files"]} | given)
    return from_page(page, chosen, list(rows), lambda url: "out of scope" * ("b.test" in url))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<form><input name=q></form>", "/x/?q=caf%C3%A9"),
        (f"{LOGIN}{NEWS}<form action=s?a=1><input name=w></form>", "/x/s?w=caf%C3%A9"),
        (
            "<base href=/y/><form action=s><input name=n value=5><input name=q>",
            "/y/s?n=5&q=caf%C3%A9",
        ),
        ("<table><form action=/s><tr><td><input name=q></form></table>", "/s?q=caf%C3%A9"),
        ("<div><form action=/s></div><input name=q></form><input name=z>", "/s?q=caf%C3%A9"),
        ("<form action=/s><div></form><input name=q></div>", "/s?q=caf%C3%A9"),
        (
            "<form id=f action=/s><input form=f name=q><input form=g name=z></form>",
            "/s?q=caf%C3%A9",
        ),
        ("<form method=post><input name=q><button formaction=/s formmethod=get>", "/s?q=caf%C3%A9"),
        (
            """<form action=/s><input name=site value=a readonly><input name=w>
            <select name=in><option disabled selected>Choose<option>a</select>
            <select name=by><option disabled>Order<option>date</select></form>""",
            "/s?site=a&w=caf%C3%A9&by=date",
        ),
        ("<form id=f action=/s><p></form><input form=f name=q>", "/s?q=caf%C3%A9"),
        (
            """<form action=/s><input type=hidden name=t value='{query}&'><input name=q>
            <input type=checkbox name=no><input type=checkbox name=yes checked>
            <input name=off disabled><select name=s><option>a<option selected>b c</select>
            <input type=submit name=go value=Go><input type=submit name=lucky></form>""",
            "/s?t=%7Bquery%7D%26&q=caf%C3%A9&yes=on&s=b+c&go=Go",
        ),
    ],
)
def test_a_form_is_submitted_as_a_browser_would(html, expected):
    search = search_on(html)
    assert search.url(search.templates[0], "café") == f"http://a.test{expected}"


def test_a_term_is_sent_in_the_encoding_of_its_page():
    search = search_on("<form><input name=q></form>", encoding="latin-1")
    assert search.url(search.templates[0], "café").endswith("?q=caf%E9")
    search = search_on("<form accept-charset=UTF-8><input name=q></form>", encoding="latin-1")
    assert search.url(search.templates[0], "café").endswith("?q=caf%C3%A9")


def test_a_form_may_be_named_by_an_element_around_it():
    html = "<form action=/a><input name=q></form><div id=box><form action=/b><input name=w></form>"
    assert search_on(html, form="#box").templates == ["http://a.test/b?w={query}"]


@pytest.mark.parametrize(
    ("html", "given", "finding"),
    [
        ("<p>Hello", {}, "it has no form at all"),
        (LOGIN, {"form": "form", "allow_post": True}, "a form with user has a password field"),
        ("<form><input name=q><input type=file></form>", {"field": "q"}, "has a file field"),
        ("<table><td><form><input name=q><td><input type=password></form>", {}, "a password field"),
        ("<table><tr><form><td><input name=q><tr><td><input type=file>", {}, "has a file field"),
        ("<form><input name=q><button formmethod=post>", {}, "needs hidden.allow_post"),
        ("<form><input name=q><button formaction=//b.test/>", {}, "skipped: out of scope"),
        ("<div><form method=post><input name=q>", {"form": "div"}, "needs hidden.allow_post"),
        ("<form><input name=n value=1><button>Add to basket</button>", {}, "not look like"),
        ("<form method=post><input name=q></form><form><input name=n>", {}, "n does not look like"),
        ("<form method=POST><input name=q></form>", {}, "needs hidden.allow_post"),
        ("<form method=post><input name=title></form>", {"allow_post": True}, "not look like"),
        (NEWS, {}, "a form with email does not look like a search"),
        ("<form action=javascript:go()><input name=q></form>", {}, "needs JavaScript"),
        ("<form action=//b.test/><input name=q></form>", {}, "skipped: out of scope"),
        ("<form><select name=s></select></form>", {}, "has no text field"),
        ("<form><input name=q></form>", {"form": "#other"}, "no form matches #other"),
        ("<form><input name=q></form>", {"form": "a[["}, "is no CSS selector"),
    ],
)
def test_an_unusable_form_is_described(html, given, finding):
    with pytest.raises(WebmillError, match=re.escape(finding)):
        search_on(html, **given)


def test_columns_fill_the_fields_whose_labels_they_share_words_with():
    rows = [
        {"arrives": "Ely", "departure": "Bath Spa", "class": "first class", "way": "return"},
        {"arrives": "Rye", "departure": "", "class": "", "way": ""},
    ]
    assert search_on(TRAINS, rows, examples=[]).templates == [
        "http://a.test/trains?f1=Bath+Spa&f2=Ely&c=1&way=return",
        "http://a.test/trains?f1=&f2=Rye&c=2&way=single",
    ]
    with pytest.raises(WebmillError, match="offers no 'third', only Second, First class"):
        search_on(TRAINS, [{"class": "third"}], examples=[])
    with pytest.raises(WebmillError, match="no field for the column price"):
        search_on(TRAINS, [{"price": "3"}], examples=[])


def test_a_template_takes_terms_values_and_pages():
    chosen = HiddenSettings(examples="files", url="http://a.test/{Town}/{query}?from={offset}")
    search = from_template(chosen, [{"town": "a/b {query}"}])
    assert (
        search.url(search.templates[0], "rye", 3, 20)
        == "http://a.test/a%2Fb%20%7Bquery%7D/rye?from=20"
    )
    with pytest.raises(WebmillError, match=r"has \{query\} \{town\}, but .* fill \{query\}$"):
        from_template(chosen, [{}])


@pytest.mark.parametrize(
    "url",
    [
        "http://{query}.test/",
        "http://a.test/#q={query}",
        "http://a.test/",
    ],
)
def test_a_template_stays_on_its_host(url):
    with pytest.raises(ValueError, match="url"):
        HiddenSettings(url=url)


@pytest.mark.parametrize("name", ["url", "result_url"])
@pytest.mark.parametrize("url", ["http://a.test/?api_key=s3cret", "http://me:s3cret@a.test/"])
def test_a_key_in_a_url_is_refused_and_not_shown(name, url):
    with pytest.raises(WebmillError, match="holds a key") as refusal:
        resolve({f"hidden.{name}": url})
    assert "s3cret" not in str(refusal.value)
