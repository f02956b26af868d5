import time
from itertools import pairwise

import pytest

from tests.site import SILENCE, Reply, Site, page
from webmill.crawl import fetcher
from webmill.crawl.buckets import domain_of
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings


def fetch_round(urls, hosts, **settings):
    async def keep(response):
        if response.request.kind == "page":
            kept[response.request.url] = response

    kept, requests = {}, [Request(url, "page") for url in urls]
    one = fetcher.Fetcher(requests, hosts, CrawlSettings(**{"delay": 0} | settings))
    one.fetch({"127.0.0.1"}, keep)
    return kept, one


def test_a_hanging_host_is_cut_off_then_sits_out_and_at_last_gets_its_whole_timeout():
    with Site({"*": page()}) as quick, Site({"*": SILENCE}) as hanging:
        hosts, both = {}, [quick.url(), hanging.url()]
        for _ in range(2):
            kept, done = fetch_round(both, hosts)
            assert list(kept) == [quick.url()]
            assert done.left_over == [Request(hanging.url(), "page")]
        assert len(hanging.log) == 1
        kept, _ = fetch_round([hanging.url()], hosts, timeout=0.2)
    assert "timed out" in kept[hanging.url()].reason


def test_the_hosts_of_a_domain_share_a_ceiling(monkeypatch):
    monkeypatch.setattr(fetcher, "domain_of", lambda host: "site.test")
    with Site({"*": page()}) as a, Site({"*": page()}) as b, Site({"*": page()}) as c:
        started = time.monotonic()
        kept, done = fetch_round([a.url(), b.url(), c.url()], {}, delay=0.1, domain_rate=1)
    times = sorted(visit.time for visit in a.log + b.log + c.log)
    assert len(kept) == 3
    assert all(moment - started >= 0.1 * n for n, moment in enumerate(times))
    assert done.waits["crawl.domain_rate"] > 0


def test_registered_domains():
    assert domain_of("a.b.example.co.uk:8080") == domain_of("example.co.uk.") == "example.co.uk"
    assert domain_of("one.github.io") != domain_of("two.github.io")
    assert domain_of("10.0.0.1") != domain_of("10.1.0.1")


def test_back_off_doubles_and_ends():
    with Site({"/": Reply(status=503)}) as site:
        kept, _ = fetch_round([site.url()], {})
    waits = [later.time - earlier.time for earlier, later in pairwise(site.log[1:])]
    assert [wait >= least for wait, least in zip(waits, (0.25, 0.5), strict=True)] == [True, True]
    assert (kept[site.url()].reason, kept[site.url()].is_outage) == ("HTTP 503", True)


@pytest.mark.parametrize(
    "routes",
    [
        {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"},
        {"/a": Reply(status=429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})},
    ],
)
def test_a_host_that_asks_for_a_very_long_pause_is_left(routes):
    with Site(routes) as site:
        kept, _ = fetch_round([site.url("/a"), site.url("/b")], {})
    assert "/b" not in site.paths
    assert all("crawl.max_wait" in one.reason and one.is_outage for one in kept.values())
    assert len(kept) == 2
