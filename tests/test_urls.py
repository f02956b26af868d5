import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import shared
from webmill import UsageError, urls


def test_the_public_cases():
    listed = json.loads(shared("formats/url/urltestdata.json").read_text())
    cases = [case for case in listed if isinstance(case, dict)]
    assert len(cases) == 888
    for case in cases:
        url = urls.resolve(case["base"] or "about:blank", case["input"])
        if case.get("protocol") in ("http:", "https:"):
            expected = "{protocol}//{host}{pathname}{search}".format(**case)
            # Escapes are normalised, and `search` leaves out a lone question mark.
            assert unquote(url).removesuffix("?") == unquote(expected).removesuffix("?"), case
        elif case.get("protocol") != "file:":
            assert url is None, case


def test_spellings_that_mean_the_same_are_merged():
    assert urls.normalise("HTTP://Site.Test:80/x/../%6Fak#top") == "http://site.test/oak"
    assert urls.normalise("http://me:word@site.test/a%2fb") == "http://site.test/a%2Fb"


@pytest.mark.parametrize("path", ["/Oak", "/oak/", "/a%2Fb", "/v?print", "/v?z=1&a=2", "/50%off"])
def test_other_spellings_are_kept(path):
    assert urls.resolve("http://site.test/", path) == f"http://site.test{path}"


PIECES = [
    "%",
    "%2e",
    "%2E",
    "%32",
    "%65",
    "%41",
    "2",
    "4",
    "e",
    ".",
    "/",
    "\\",
    "?",
    "#",
    "@",
    ":",
    " ",
]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_a_resolved_url_is_plain_and_stays_as_it_is(reference):
    if url := urls.resolve("http://site.test/a/b", reference):
        assert re.fullmatch(r"https?://[^/@]+/[!-~]*", url)
        assert urls.normalise(url) == url


def test_an_escape_is_not_undone_twice():
    once = urls.normalise("http://site.test/docs/%%32%65%%32%65/secret")
    assert urls.normalise(once) == once


@pytest.mark.parametrize(
    "seed",
    ["http://me:s3cret@site.test/", "http:///me:s3cret@site.test", "ftp://me:s3cret@site.test/"],
)
def test_a_seed_with_a_password_is_refused_without_showing_it(seed):
    with pytest.raises(UsageError) as refusal:
        urls.seed_url(seed)
    assert "s3cret" not in str(refusal.value)
