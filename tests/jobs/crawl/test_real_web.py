"""One crawl of several badly behaved sites, each of which shows one kind of fault."""

import gzip
import itertools
import json
import time
import zlib
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import webmill
from tests.jobs.crawl.crawling import crawl
from tests.site import Reply, Site, page, redirect, sitemap, typed
from tests.support import cli
from webmill import why

MAX_BYTES = 200_000
SPELLINGS = ["/Oak", "/oak/", "/a%2Fb", "/a/b", "/v?print", "/v?z=1&a=2", "/50%off"]
ROBOTS = (
    b"\xef\xbb\xbfUser-agent: WebMill\nDisallow: /shop\nAllow: /shop/map$\n\n"
    b"User-agent: web\nDisallow: /\n\nUser-agent: webmill\nDisallow: /*?*order=\n"
)


def spellings(site, outside):
    oak = f"HTTP://127.0.0.1:{site.port}/x/../%6Fak#top"
    tracked = ["/oak?utm_source=x&gclid=1", "/v?z=1&utm_medium=m&a=2", "/elm?fbclid=2"]
    return {"/": page("", oak, "/oak", *SPELLINGS, *tracked), "*": lambda v: page(v.path)}


def redirects(site, outside):
    return {
        "/robots.txt": "User-agent: *\nDisallow: /staff/",
        "/guide": redirect("/manual/", 301),
        "/manual/": page("", "one", "/manual/one", "/m", "/a", "/b", "/c", "/n0", "/login", "/z"),
        "/manual/one": page("walnut"),
        "/m": redirect("/manual/møller"),
        "/manual/m%C3%B8ller": page("hazel"),
        "/a": redirect("/staff/x"),
        "/b": redirect(outside.url("/b")),
        "/c": redirect("/d"),
        "/d": redirect("/c"),
        "/z": redirect("/z"),
        "/login": redirect("/login;jsessionid=1"),
        "/login;jsessionid=1": page("pecan"),
        "*": lambda visit: redirect(f"/n{int(visit.path[2:]) + 1}"),
    }


def robots(site, outside):
    links = "/shop/map", "/shop/map2", "/l?p=2", "/l?p=2&order=up"
    return {"/robots.txt": redirect("/rules"), "/rules": ROBOTS, "*": page("shop", *links)}


def directives(site, outside):
    def canonical(text, target):
        return page(text, head=f'<link rel="canonical" href="{target}">')

    links = ["/a", "/c", "/d", "/e", "/f", "/g", "/h?copy", "/i", "/j", "/k", "/app", "/frames"]
    return {
        "/": page("", *links) + '<a rel="nofollow" href="/never">x</a>',
        "/a": page("alder", "/b", head='<META NAME="Robots" CONTENT="NoIndex">'),
        "/b": page("birch"),
        "/c": Reply(page("cedar"), headers={"X-Robots-Tag": "noindex"}),
        "/d": page("dogwood", head='<!-- <meta name="robots" content="noindex"> -->'),
        "/e": canonical("elder", "/gone"),
        "/f": page("fir", "/never", head='<meta name="robots" content="nofollow">'),
        "/g": Reply(page("ginkgo"), headers={"X-Robots-Tag": "otherbot: nofollow, noindex"}),
        "/h?copy": canonical("holly", "/h"),
        "/h": canonical("holly", "/h"),
        "/i": canonical("ivy", "/"),
        "/j": page("moved", head='<meta http-equiv="refresh" content="0; url=/juniper">'),
        "/juniper": page("juniper"),
        "/k": page("kapok " * 100, head='<meta http-equiv="refresh" content="600; url=/">'),
        "/app": '<div id="root"></div><script src="app.js"></script>',
        "/frames": '<frameset><frame src="/larch"></frameset>',
        "/larch": page("larch"),
    }


def sitemaps(site, outside):
    names = ["index.xml", "gone.xml", "a.xml.gz", "b.xml.gz", "c.xml.gz", "loose.xml", "bad.xml"]
    packed = [gzip.compress(sitemap(site.url(path)).encode()) for path in ("/sa", "/sc")]
    entries = f"\n  {site.url('/p1')}\n", site.url("/p2"), site.url("/private"), outside.url("/s")
    loose = sitemap(*entries).replace("/p2</loc>", "/p2</loc><lastmod>soon</lastmod>")
    return {
        "/robots.txt": f"User-agent: *\nDisallow: /private\nSitemap: {site.url('/index.xml')}",
        "/": page("front"),
        "/index.xml": sitemap(*(site.url(f"/{name}") for name in names), index=True),
        "/a.xml.gz": typed(packed[0], "application/octet-stream"),
        "/b.xml.gz": sitemap(site.url("/sb")),
        "/c.xml.gz": Reply(gzip.compress(packed[1]), headers={"Content-Encoding": "gzip"}),
        "/loose.xml": f"\n\n{loose}",
        "/bad.xml": "<html>not a sitemap",
        "/feed": typed("<rss><channel><item><link>/post</link></item></channel></rss>", "text/xml"),
        **{path: page("charted") for path in ("/sa", "/sb", "/sc", "/p1", "/p2", "/post")},
    }


def trickle():
    yield b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    while True:
        yield b"junk "
        time.sleep(0.1)


def bodies(site, outside):
    def encoded(body, coding):
        return Reply(body, headers={"Content-Encoding": coding})

    text, junk = page("unpacked").encode(), page("junk " * 1000).encode()
    routes = {
        "/zlib": encoded(zlib.compress(text), "deflate"),
        "/raw": encoded(zlib.compress(text, wbits=-15), "deflate"),
        "/twice": encoded(gzip.compress(gzip.compress(text)), "gzip, gzip"),
        "/zzz": encoded(junk, "zzz"),
        "/half": lambda _: iter([b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n", junk]),
        "/half-gzip": encoded(gzip.compress(junk)[:-12], "gzip"),
        "/endless": lambda _: trickle(),
        "/bomb": encoded(gzip.compress(b"junk " * MAX_BYTES), "gzip"),
        "/huge": b"junk " * MAX_BYTES,
        "/babble": lambda _: iter([b"junk\r\n\r\n"]),
        "/dropped": lambda _: iter([]),
        "/picture": typed(junk, "image/png"),
        "/broken.pdf": typed(b"%PDF-1.4 junk", "application/pdf"),
        "/notes": typed("# unpacked", "text/markdown"),
    }
    return routes | {"/": page("", *routes, "/" + "long" * 1100)}


def traps(site, outside):
    sessions = itertools.count()

    def endless(visit):
        if visit.path.startswith("/t/"):
            return page("thicket", "more/")
        if visit.path.startswith("/cal?m="):
            return page("no events", f"/cal?m={int(visit.path[7:]) + 1}")
        if visit.path.startswith("/year/"):
            return page(f"the year {visit.path[6:]}", f"/year/{int(visit.path[6:]) + 1}")
        if visit.path.startswith("/fork"):
            return page("fork", *(f"{visit.path}{branch}" for branch in "abc"))
        return page("session", f"/s;sid={next(sessions)}") if visit.path == "/s" else None

    # Like pages side by side are no trap, however many they are.
    doors = {f"/door{n}": page("door", f"/room{n}") for n in range(30)}
    return {
        "/": page("", "/t/", "/cal?m=1", "/year/1", "/fork", "/s", "/1", *doors),
        "/1": page("one", "/2"),
        "/2": page("two", "/3"),
        "/3": page("treasure"),
        **doors,
        **{f"/room{n}": page("room") for n in range(30)},
        "*": endless,
    }


def folder(site, outside):
    return {"/docs": redirect("/docs/"), "*": page("", "/docs/a", "/blog/", "/docs-old/", "/")}


KINDS = [spellings, redirects, robots, directives, sitemaps, bodies, traps, folder]
SEEDS = {"redirects": ["/guide"], "folder": ["/docs"], "sitemaps": ["/", "/feed"]}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with ExitStack() as stack:
        outside, sites = stack.enter_context(Site()), {}
        for kind in KINDS:
            site = sites[kind.__name__] = stack.enter_context(Site())
            site.routes = kind(site, outside)
        seeds = [site.url(path) for name, site in sites.items() for path in SEEDS.get(name, "/")]
        store = tmp_path_factory.mktemp("web") / "store"
        limits = {"max_bytes": MAX_BYTES, "timeout": 2, "retries": 0, "max_same_words": 30}
        done = crawl(seeds, store, "index", connections=4, domains_per_bucket=4, **limits)
    return SimpleNamespace(crawl=done, outside=outside, **sites)


def test_spellings_of_one_url_are_one_page_and_others_reach_the_server_unchanged(web):
    assert sorted(web.spellings.paths) == sorted(["/robots.txt", "/", "/oak", "/elm", *SPELLINGS])


def test_a_link_with_tracking_parameters_counts_for_its_page(web):
    assert why(web.spellings.url("/elm?utm_term=x"), web.crawl.store).link_count == 1


def test_pages_are_found_once_under_their_final_url(web):
    site = web.redirects
    assert web.crawl.found("walnut") == [site.url("/manual/one")]
    assert site.paths.count("/manual/one") == 1
    assert web.crawl.found("hazel") == [site.url("/manual/m%C3%B8ller")]
    assert web.crawl.found("pecan") == [site.url("/login;jsessionid=1")]
    assert not {site.url("/guide"), site.url("/m")} & web.crawl.pages


def test_every_hop_of_a_redirect_is_checked(web):
    site, reported = web.redirects, web.crawl.reported
    assert "/staff/x" not in site.paths
    assert not web.outside.log
    assert reported(site.url("/staff/x")) == "robots.txt"
    assert reported(web.outside.url("/b")) == "out of scope"
    assert {reported(site.url(path)) for path in ("/c", "/d", "/z")} == {"redirect loop"}
    assert reported(site.url("/n11")) == "too many redirects"


def test_robots_txt_is_read_by_the_standard(web):
    assert web.robots.paths[:2] == ["/robots.txt", "/rules"]
    assert sorted(web.robots.paths[2:]) == ["/", "/l?p=2", "/shop/map"]


def test_page_directives(web):
    site, found = web.directives, web.crawl.found
    assert found("alder") == found("cedar") == []
    assert web.crawl.reported(site.url("/a")) == web.crawl.reported(site.url("/c")) == "noindex"
    for word in ("birch", "dogwood", "elder", "fir", "ginkgo", "ivy", "kapok"):
        assert found(word) == [site.url(f"/{word[0]}")]
    assert "/never" not in site.paths


def test_a_copy_gives_way_to_its_canonical_page(web):
    site = web.directives
    assert web.crawl.found("holly") == [site.url("/h")]
    assert web.crawl.reported(site.url("/h?copy")) == "copy of its canonical page"
    assert web.crawl.urls[site.url("/h?copy")]["status"] == 200
    assert why(site.url("/h"), web.crawl.store).link_count == 1


def test_refresh_and_frames_are_followed(web):
    site = web.directives
    assert {site.url("/juniper"), site.url("/larch")} <= web.crawl.pages
    assert site.url("/j") not in web.crawl.pages
    assert web.crawl.report.counters["pages empty without JavaScript"] == 1


def test_sitemaps_are_read_by_their_bytes_and_not_trusted(web):
    site = web.sitemaps
    paths = ("/p1", "/p2", "/post", "/sa", "/sb", "/sc")
    assert web.crawl.found("charted") == [site.url(path) for path in paths]
    assert site.paths.count("/index.xml") == 1
    assert "/private" not in site.paths
    assert web.crawl.reported(site.url("/gone.xml")) == "HTTP 404"
    assert web.crawl.reported(site.url("/bad.xml")) == "malformed sitemap"
    assert web.crawl.reported(web.outside.url("/s")) == "out of scope"


def test_bodies_are_unpacked(web):
    paths = ("/notes", "/raw", "/twice", "/zlib")
    assert web.crawl.found("unpacked") == [web.bodies.url(path) for path in paths]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/zzz", "unknown Content-Encoding"),
        ("/half", "body cut short"),
        ("/half-gzip", "body cut short"),
        ("/endless", "timed out"),
        ("/bomb", "larger than crawl.max_bytes"),
        ("/huge", "larger than crawl.max_bytes"),
        ("/babble", "malformed response"),
        ("/dropped", "connection lost"),
        ("/picture", "unsupported content type"),
        ("/broken.pdf", "PDF"),
        pytest.param("/" + "long" * 1100, "URL too long", id="long"),
    ],
)
def test_a_bad_page_is_reported_and_adds_nothing(web, path, reason):
    assert reason in web.crawl.reported(web.bodies.url(path))
    assert web.crawl.found("junk") == []


def test_a_dropped_request_is_not_sent_again_behind_our_back(web):
    assert web.bodies.paths.count("/dropped") == 1


def test_traps_end_and_the_summary_names_their_limits(web):
    site, reported = web.traps, web.crawl.reported
    assert web.crawl.found("treasure") == [site.url("/3")]
    assert (
        len(webmill.open(web.crawl.store).search("thicket")) == 1 < len(web.crawl.found("thicket"))
    )
    assert "crawl.max_repeats" in reported(site.url("/t/" + "more/" * 5))
    assert "crawl.max_same_text" in reported(site.url("/cal?m=23"))
    assert "crawl.max_same_words" in reported(site.url("/year/33"))
    assert sum(path.startswith("/fork") for path in site.paths) < 100
    assert [path for path in site.paths if path.startswith("/s")] == ["/s"]
    assert web.crawl.report.counters["links shortened by crawl.drop_parameters"]
    assert {site.url(f"/room{n}") for n in range(30)} <= web.crawl.pages


def test_a_seed_in_a_folder_stays_there(web):
    assert web.folder.paths == ["/robots.txt", "/docs", "/docs/", "/docs/a"]


def test_why_tells_of_a_page(web):
    site = web.redirects
    story = why(site.url("/manual/./one#top"), web.crawl.store)
    assert (story.state, story.status, story.depth) == ("fetched", 200, 1)
    assert story.via == story.linked_from[0]["source"] == site.url("/manual/")
    assert story.indexed["beginning"].strip() == "walnut"
    assert why(site.url("/guide"), web.crawl.store).location == site.url("/manual/")


def test_why_tells_of_a_url_that_was_never_met(web):
    story = why(web.folder.url("/shop/it's"), web.crawl.store)
    assert story.state == "unknown"
    assert story.reason.endswith("out of scope")


def test_why_names_the_rule(web):
    arguments = "why", web.robots.url("/l?p=2&order=up"), "-s", web.crawl.store
    assert "robots.txt   Disallow: /*?*order=" in cli(*arguments).stdout
    story = json.loads(cli(*arguments, "--json").stdout)
    assert (story["state"], story["reason"], story["indexed"]) == ("skipped", "robots.txt", None)
