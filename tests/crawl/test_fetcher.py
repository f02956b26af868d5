import threading
import time
from itertools import pairwise

import pytest

from tests.site import SILENCE, Reply, Site, page, redirect
from webmill.crawl import fetcher, route
from webmill.crawl.buckets import domain_of
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings


def fetch_round(urls, hosts, conditions=None, **settings):
    async def keep(response):
        if response.request.kind == "page":
            kept[response.request.url] = response

    kept, requests = {}, [Request(url, "page") for url in urls]
    one = fetcher.Fetcher(requests, hosts, CrawlSettings(**{"delay": 0} | settings), conditions)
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


def test_the_redirects_and_retries_of_robots_txt_go_on_in_the_next_round():
    routes = {"/robots.txt": redirect("/1"), "/1": redirect("/2")}
    routes["/2"] = [Reply(status=503), "User-agent: *\nDisallow: /"]
    with Site(routes) as site:
        hosts = {}
        for _ in range(8):  # each has time for at most one request
            kept, _ = fetch_round([site.url()], hosts, delay=0.15, round_seconds=0.01)
    assert site.paths == ["/robots.txt", "/1", "/2", "/2"]
    assert kept[site.url()].reason == "robots.txt"


def test_robots_txt_is_asked_for_whole_even_where_it_leads_to_a_known_page():
    def rules(visit):
        return Reply(status=304) if visit.headers["If-None-Match"] else "User-agent: *\nDisallow: /"

    with Site({"/robots.txt": redirect("/rules"), "/rules": rules}) as site:
        kept, _ = fetch_round([site.url()], {}, {site.url("/rules"): {"If-None-Match": '"1"'}})
    assert kept[site.url()].reason == "robots.txt"


def test_a_host_is_left_for_failing_on_many_pages_and_not_for_the_retries_of_a_few(monkeypatch):
    monkeypatch.setattr("webmill.crawl.host.FIRST_BACKOFF", 0)
    with Site({"/robots.txt": "", "/good": page(), "*": lambda _: iter([])}) as site:
        hosts, bad = {}, [site.url(f"/{n}") for n in range(150)]
        fetch_round(bad[:6], hosts)
        assert fetch_round([site.url("/good")], hosts)[0][site.url("/good")].status == 200
        for route_, asked in (site.routes["*"], 10), (Reply(status=503), 100):
            site.routes["*"], site.log = route_, []
            kept, _ = fetch_round(bad, {}, retries=0)
            assert len(site.log) == 1 + asked
            assert "host stopped answering" in kept[bad[-1]].reason


def test_connections_are_used_again_but_only_so_many_stay_open(monkeypatch):
    def note(visit):
        handlers.add(threading.current_thread())  # there is one for each connection
        return page()

    for limit, connections in (1, 1), (0, 4):
        monkeypatch.setattr(route, "MAX_IDLE_CONNECTIONS", limit)
        with Site({"*": note}) as site:
            handlers = set()
            fetch_round([site.url(f"/{n}") for n in range(3)], {})
        assert len(handlers) == connections


def test_a_server_that_closes_each_connection_unannounced_loses_no_page():
    def closing(_):
        yield b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx"
        time.sleep(0.02)

    with Site({"*": closing}) as site:
        kept, _ = fetch_round([site.url(f"/{n}") for n in range(8)], {}, retries=1)
    assert [response.status for response in kept.values()] == [200] * 8


@pytest.mark.parametrize("surplus", ["H", "HTTP/1.1 404 -\r\nX: ", "HTTP/1.1 404 -\r\n\r\n"])
def test_bytes_beyond_one_answer_are_no_part_of_the_next(surplus):
    routes = {"/a": Reply(f"a{surplus}", headers={"Content-Length": "1"}), "/b": "b"}
    with Site(routes) as site:
        kept, _ = fetch_round(map(site.url, routes), {}, retries=0)
    assert [response.body for response in kept.values()] == [b"a", b"b"]


def test_a_server_whose_surplus_bytes_come_late_loses_no_page(monkeypatch):
    def overlong(_):
        yield b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx"
        time.sleep(0.02)
        yield b"surplus"

    monkeypatch.setattr("webmill.crawl.host.FIRST_BACKOFF", 0)
    with Site({"*": overlong}) as site:
        kept, _ = fetch_round([site.url(f"/{n}") for n in range(8)], {}, retries=1)
    assert [response.body for response in kept.values()] == [b"x"] * 8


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
