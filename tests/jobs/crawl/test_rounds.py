import base64
import random
from collections import deque

from tests.jobs.crawl.crawling import crawl
from tests.site import Reply, Site, page, redirect


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def random_site(seed, size):
    chance = random.Random(seed)
    links = {f"/{n}": [f"/{m}" for m in chance.sample(range(size), 3)] for n in range(size)}
    return links, {path: page(word(path[1:]), *targets) for path, targets in links.items()}


def test_a_crawl_equals_a_plain_breadth_first_search(tmp_path):
    links, routes = random_site(1, 300)
    depths, waiting = {"/0": 0}, deque(["/0"])
    while waiting:
        for target in links[source := waiting.popleft()]:
            if target not in depths and depths[source] < 5 and not target.endswith("7"):
                depths[target] = depths[source] + 1
                waiting.append(target)
    with Site(routes) as site:
        done = crawl(site.url("/0"), tmp_path, max_depth=5, exclude="7$", round_pages=20)
    assert sorted(site.paths[1:]) == sorted(depths)
    assert {url: done.urls[url]["depth"] for url in done.pages} == {
        site.url(path): depth for path, depth in depths.items()
    }
    assert set(done.report.skipped) == {
        "deeper than crawl.max_depth",
        "matches 7$ of crawl.exclude",
    }


def test_budgets_are_exact(tmp_path):
    with Site(random_site(2, 100)[1]) as one, Site(random_site(3, 100)[1]) as other:
        seeds = [one.url("/0"), other.url("/0")]
        done = crawl(seeds, tmp_path / "host", max_host_pages=9, connections=8)
        assert len(one.log) == len(other.log) == 1 + 9
        assert set(done.report.skipped) == {"crawl.max_host_pages was reached"}
        done = crawl(seeds, tmp_path / "run", max_pages=25, connections=8, domains_per_bucket=1)
    assert len(done.pages) == 25
    linked = set(done.collection.table("links")["target"].to_pylist())
    assert {done.reported(url) for url in linked - done.pages} == {"crawl.max_pages was reached"}


def test_a_long_chain_is_followed_to_its_end_and_leaves_few_files(tmp_path):
    length = 80
    with Site({f"/{n}": page(f"page {n}", f"/{n + 1}") for n in range(length)}) as site:
        done = crawl(site.url("/0"), tmp_path)
    assert len(done.pages) == length
    assert done.collection.tables["responses"] == length + 2
    assert max(len(list(table.iterdir())) for table in tmp_path.glob("data/*/")) <= 2


def test_depth_first_order(tmp_path):
    routes = {"/a": page("a", "b", "c"), "/b": page("b", "d"), "/c": page("c"), "/d": page("d")}
    with Site(routes) as site:
        crawl(site.url("/a"), tmp_path, order="depth")
    assert site.paths[1:] == ["/a", "/b", "/d", "/c"]


def test_credentials_go_to_their_origin_and_nowhere_else(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("LOGIN", "reader:s3cret")
    monkeypatch.setenv("KEY", "k3y-value")
    token = base64.b64encode(b"reader:s3cret").decode()
    with Site() as wiki, Site({"*": page("other")}) as other:
        links = "/away", "/logout", "/a?action=edit", "/deleteUser", "/credits", "/editorial"
        front = page("front", *links) + '<a href="/session/end">Sign out</a>'
        echoes = {"Set-Cookie": "id=s3cret", "X-Key": "k3y-value", "ETag": '"v1"'}
        wiki.routes = {"/": Reply(front, headers=echoes), "/away": redirect(other.url("/x"))}
        credentials = [f"{wiki.root} basic LOGIN", f"{wiki.root} X-Key KEY"]
        done = crawl([wiki.url(), other.url()], tmp_path, credentials=credentials)
    assert sorted(wiki.paths) == ["/", "/away", "/credits", "/editorial", "/robots.txt"]
    assert done.report.skipped["matches crawl.actions"] == 4
    assert {(v.headers["Authorization"], v.headers["X-Key"]) for v in wiki.log} == {
        (f"Basic {token}", "k3y-value")
    }
    assert "/x" in other.paths
    assert {(v.headers["Authorization"], v.headers["X-Key"]) for v in other.log} == {(None, None)}

    kept = [str(done.collection.table(name).to_pylist()) for name in done.collection.tables]
    kept += [path.read_text() for path in tmp_path.glob("snapshots/*")] + list(capfd.readouterr())
    assert 'ETag: "v1"' in "".join(kept)
    assert not [secret for secret in ("s3cret", "k3y-value", token) if secret in "".join(kept)]


def test_following_any_host_stops_at_private_addresses_that_no_seed_named(tmp_path):
    with Site() as seed, Site({"/": page("near")}) as near, Site(host="127.0.0.2") as private:
        seed.routes = {
            "/robots.txt": f"Sitemap: {private.url('/map.xml')}",
            "/": page("", near.url(), private.url("/link"), "/hop"),
            "/hop": redirect(private.url("/redirect")),
        }
        done = crawl(seed.url(), tmp_path, scope="any")
    assert done.pages == {seed.url(), near.url()}
    assert not private.log
    for path in ("/link", "/redirect", "/map.xml"):
        assert done.reported(private.url(path)) == "private address"
