import pyarrow as pa
import pytest

from webmill.crawl.messages import Request
from webmill.crawl.parameters import Parameters
from webmill.crawl.scope import Scope
from webmill.crawl.settings import CrawlSettings
from webmill.table import STRING

LINKS = [
    "https://www.example.co.uk/docs/v2/a?x=/y",
    "http://www.example.co.uk/docs",
    "http://www.example.co.uk/docs-old/",
    "http://api.example.co.uk/",
    "http://other.co.uk/docs/",
]


def allowed(**settings):
    scope = Scope(["http://www.example.co.uk/docs/index.html"], CrawlSettings(**settings))
    return [url for url in LINKS if not scope.objection(Request(url, "page"))]


@pytest.mark.parametrize(
    ("scope", "count"), [("folder", 2), ("host", 3), ("domain", 4), ("any", 5)]
)
def test_scopes(scope, count):
    assert allowed(scope=scope) == LINKS[:count]


def test_exclude_wins_over_include():
    assert allowed(scope="any", include="/docs", exclude=["old", "^https"]) == [LINKS[1], LINKS[4]]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("/?utm_source=a", "/"),
        ("/?b=1&UTM_term&a=2", "/?b=1&a=2"),
        ("/a;jsessionid=1/b;v=2;sid=3?q=;sid=4", "/a/b;v=2?q=;sid=4"),
        ("/?sid=0123456789abcdef0123456789abcdef&t=7", "/?t=7"),
        *[(same, same) for same in ("/?sid=12", "/?", "/?&&", "/?xutm_a=1", "/?q=utm_a", "/;side")],
    ],
)
def test_parameters_are_dropped_by_name(written, kept):
    parameters = Parameters(CrawlSettings().drop_parameters)
    urls = pa.array(["http://h.test/", f"http://h.test{written}"], STRING)
    assert parameters.drop_from(urls).to_pylist() == ["http://h.test/", f"http://h.test{kept}"]


def test_the_list_of_parameters_can_be_changed():
    url = "http://h.test/?utm_a=1&view=print&view=list"
    assert Parameters([]).drop(url) == url
    assert Parameters(["view=print"]).drop(url) == "http://h.test/?utm_a=1&view=list"
