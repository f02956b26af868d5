import ast
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import shared
from webmill.crawl import headers
from webmill.crawl.robots import MAX_BYTES, Robots, robots_text

STRINGS = r'((?:"(?:[^"\\]|\\.)*"\s*)+)'
FIELD = re.compile(rf"(robotstxt|testurl|useragent):\s*{STRINGS}|expected_outcome:\s*(\w+)")


def public_cases():
    for path in sorted(shared("formats/robots").glob("*.textproto")):
        case = {}
        for name, strings, outcome in FIELD.findall(path.read_text("latin-1")):
            if name:
                case[name] = ast.literal_eval(f"({strings})").encode("latin-1")
            else:
                yield path.stem, dict(case), outcome == "ALLOWED"


def test_the_public_cases():
    cases, differences = list(public_cases()), []
    for name, case, expected in cases:
        url, agent = case["testurl"].decode(), case["useragent"].decode().lower()
        if Robots(robots_text(case["robotstxt"]), agent).allows(url) != expected:
            differences.append(name)
    assert len(cases) == 146
    # A broken byte-order mark is not skipped, and an escaped character equals the plain one.
    assert differences == ["BOM-characters"] * 2 + ["non-ascii-paths"] * 3


@pytest.mark.parametrize(
    ("agent", "binds"),
    [("WebMill/1.0", True), ("*", True), ("web", False), ("webmill-news", False), ("", False)],
)
def test_a_group_binds_by_its_whole_token(agent, binds):
    assert Robots(f"User-agent: {agent}\nDisallow: /").allows("http://h.test/") is not binds


def test_the_rule_against_a_url_is_from_our_group():
    text = "User-agent: x\nDisallow: /a/b/c\n\nUser-agent: *\nDisallow: /a\nDisallow: /a/b # no\n"
    assert Robots(text).rule_against("http://h.test/a/b/c") == "Disallow: /a/b"


def test_a_long_file_is_cut_between_rules():
    start = b"User-agent: *\nDisallow: /\n"
    body = start + b"#" * (MAX_BYTES - len(start) - 9) + b"\nAllow: /public\n"
    assert not Robots(robots_text(body)).allows("http://h.test/private")


def test_many_wildcards_cause_no_backtracking():
    assert Robots(f"User-agent: *\nDisallow: /{'*a' * 500}b").allows(f"http://h.test/{'a' * 4000}")


PIECES = (
    "User-agent: ,Disallow: ,Allow: ,Crawl-delay: ,Sitemap: ,Request-rate: ,Visit-time: ,*,$,/,%"
)
PIECES += ",\n,\nUser-agent: *\n,\r,#,-1,1e999,nan,//[,é"


@given(st.lists(st.sampled_from(PIECES.encode().split(b",")) | st.binary(max_size=4), max_size=30))
def test_any_robots_txt_gives_an_answer(pieces):
    robots = Robots(robots_text(b"".join(pieces)))
    assert 0 <= robots.delay < float("inf")
    assert robots.allows("http://h.test/a") or robots.rule_against("http://h.test/a") != ""


def test_robots_headers_bind_by_their_addressee():
    tags = ["otherbot: noindex, nofollow", "max-snippet: 5, NoIndex", "a: none, webmill: nofollow"]
    assert headers.directives(tags) == "max-snippet: 5,noindex,nofollow"


@given(st.text(max_size=30) | st.from_regex(r"\d{1,2} Jan \d{1,12} \d\d:\d\d [+-]\d{4}"))
def test_any_header_gives_an_answer(written):
    assert isinstance(headers.seconds_to_wait(written), float)
    assert (headers.location("http://h.test/", written) or "").isascii()
    assert headers.directives([written]).isascii()
