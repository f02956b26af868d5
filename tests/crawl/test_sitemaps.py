import gzip
import tracemalloc
import zlib
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.site import sitemap
from tests.support import shared
from webmill.crawl import sitemaps
from webmill.crawl.packing import TooLargeError, UnpackError, unpack
from webmill.crawl.sitemaps import MALFORMED, TOO_LARGE, read_sitemap

PAGES = ["http://h.test/a", "http://h.test/b"]


def addresses(body):
    return [address for address, _ in read_sitemap(body).entries]


def by_element_tree(body):
    body = gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body
    if not body.lstrip().startswith(b"<"):
        return body.decode("utf-8-sig").split()
    root = ElementTree.fromstring(body.lstrip())
    paths = ("{*}url/{*}loc", "{*}sitemap", "{*}sitemap/{*}loc", "channel/item/link")
    texts = [(node.text or "").strip() for path in paths for node in root.iterfind(path)]
    links = [node for node in root.iterfind("{*}entry/{*}link") if node.get("rel") != "edit"]
    return [*filter(None, texts), *(node.get("href") for node in links)]


def test_the_public_samples():
    files = [path for path in shared("formats/sitemaps").iterdir() if path.name != "LICENSE"]
    assert len(files) == 19
    for path in files:
        body = path.read_bytes()
        assert sorted(addresses(body)) == sorted(by_element_tree(body)) != [], path.name
        assert read_sitemap(body).fault is None, path.name


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbf \n" + sitemap(*PAGES).encode(),
        sitemap(*PAGES).encode("utf-16"),
        sitemap(*(f"<![CDATA[{url}]]>" for url in PAGES)).encode(),
        *(f"# list{end}{PAGES[0]}{end}{end} {PAGES[1]} ".encode() for end in ("\r", "\r\n")),
    ],
)
def test_other_ways_to_save_one(body):
    assert read_sitemap(body) == ([(url, "page") for url in PAGES], None)


def test_a_bare_ampersand_is_taken_as_it_is():
    assert addresses(sitemap("/?a&b", "/?c&amp;d").encode()) == ["/?a&b", "/?c&d"]


def test_what_comes_before_a_fault_is_kept():
    assert read_sitemap(sitemap(*PAGES).encode()[:-25]) == ([(PAGES[0], "page")], MALFORMED)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (f'<!DOCTYPE urlset [<!ENTITY e0 "x">{LAUGHS}]><urlset>&e9;</urlset>'.encode(), MALFORMED),
        (b"<urlset>" + b"<a>" * 1_000_000, TOO_LARGE),
        (b"<urlset>" + b"<a/>" * 1_000_000, TOO_LARGE),
        (b"http://h.test/\n" * 100_000, TOO_LARGE),
        (sitemap(*PAGES * 1000).encode(), TOO_LARGE),
        (gzip.compress(bytes(50 << 20), 1), TOO_LARGE),
    ],
    ids=["entities", "nesting", "elements", "lines", "entries", "bomb"],
)
def test_input_past_a_limit_is_refused_in_little_memory(body, fault, monkeypatch):
    for name, limit in {"MAX_BYTES": 1 << 20, "MAX_ENTRIES": 1000, "MAX_ELEMENTS": 5000}.items():
        monkeypatch.setattr(sitemaps, name, limit)
    tracemalloc.start()
    try:
        assert read_sitemap(body).fault == fault
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def damaged(original):
    cut = st.integers(0, len(original))
    return st.builds(
        lambda a, new, b: original[:a] + new + original[b:], cut, st.binary(max_size=6), cut
    )


@given(st.one_of(*(damaged(form(sitemap(*PAGES).encode())) for form in (bytes, gzip.compress))))
def test_any_sitemap_gives_an_answer(body):
    assert all(address.encode() for address in addresses(body))


PACKERS = [
    ("gzip", gzip.compress),
    ("X-Gzip", lambda body: gzip.compress(body[:3]) + gzip.compress(body[3:])),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
]


@given(
    st.binary(max_size=200), st.lists(st.sampled_from(PACKERS), min_size=1, max_size=3), st.data()
)
def test_unpacking_gives_the_whole_body_or_an_error(body, layers, data):
    packed, coding = body, ", ".join(name for name, _ in layers)
    for _, pack in layers:
        packed = pack(packed)
    assert unpack(packed, coding, 10_000) == body
    with pytest.raises(UnpackError):
        unpack(packed[:-1], coding, 10_000)
    with suppress(UnpackError):
        assert len(unpack(data.draw(damaged(packed)), coding, 1000)) <= 1000


def test_the_limit_counts_unpacked_bytes():
    assert len(unpack(gzip.compress(bytes(100)), "gzip", 100)) == 100
    with pytest.raises(TooLargeError):
        unpack(gzip.compress(bytes(100)) * 2, "gzip", 199)
