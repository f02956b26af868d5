"""Crawling a site again: only what changed is fetched and parsed, and an outage removes nothing."""

import random

import pytest

import webmill
from tests.site import Reply, Site, page, redirect, sitemap, typed
from tests.support import assert_same_collection, build, cli, found

pytestmark = pytest.mark.usefixtures("in_process")
QUICK = {"crawl.delay": 0, "crawl.retries": 0}
WORDS = ["amber", "cobalt", "fern", "moss", "reed", "clay", "flint", "steel"]


def tagged(html, **headers):
    """A page with an ETag, which answers 304 to it."""
    headers["ETag"] = f'"{hash(html)}"'
    return lambda visit: (
        Reply(status=304, headers=headers)
        if visit.headers["If-None-Match"] == headers["ETag"]
        else Reply(html, headers=headers)
    )


def again(store, **settings):
    """Return what each job reported, and the collection."""
    report = webmill.run(store=store, settings={"refresh.fetch": True, **settings})
    return {job.job: job for job in report.jobs}, webmill.open(store)


def test_not_modified_keeps_the_text_and_follows_the_stored_links(tmp_path):
    with Site({"/": tagged(page("amber", "/a")), "/a": page("fern")}) as site:
        ranks = build(site.url(), tmp_path, settings=QUICK).table("ranks")
        site.routes["/a"] = page("cobalt")
        site.log.clear()
        jobs, collection = again(tmp_path)
    assert [bool(visit.headers["If-None-Match"]) for visit in site.log] == [False, True, False]
    assert (found(collection, "amber"), found(collection, "cobalt")) == (
        [site.url()],
        [site.url("/a")],
    )
    assert found(collection, "fern") == []
    assert collection.table("ranks") == ranks
    assert jobs["crawl"].counters["unchanged"] == 1
    bodies = collection.sql("select body from responses where kind != 'robots' order by url")[
        "body"
    ]
    assert bodies.to_pylist() == [page("amber", "/a").encode(), page("cobalt").encode()]


def test_a_night_without_change_runs_no_later_job_and_a_new_setting_fetches_nothing(tmp_path):
    routes = {
        "/": tagged(page("amber", "/a", "/old", "/gone")),
        "/a": page("fern", "/"),
        "/old": redirect("/a"),
    }
    with Site(routes) as site:
        first = build(site.url(), tmp_path, settings=QUICK)
        jobs, _ = again(tmp_path)
        assert [name for name, job in jobs.items() if job.tasks and not job.unchanged] == ["crawl"]
        site.log.clear()
        report = webmill.run(store=tmp_path, settings={"pagerank.damping": 0.5})
        assert site.log == []
    assert [job.job for job in report.jobs if job.tasks and not job.unchanged] == [
        "crawl",
        "pagerank",
    ]
    states = "select url, state, reason from urls order by url"
    assert webmill.open(tmp_path).sql(states) == first.sql(states)


@pytest.mark.parametrize(
    "removal",
    [
        *(Reply(status=status) for status in (401, 403, 404, 410)),
        page("fern", head='<meta name="robots" content="noindex">'),
        tagged(page("fern"), **{"X-Robots-Tag": "noindex"}),
    ],
)
def test_what_removes_a_page(tmp_path, removal):
    with Site({"/": page("amber", "/a"), "/a": tagged(page("fern"))}) as site:
        build(site.url(), tmp_path, settings=QUICK, only="index")
        site.routes["/a"] = removal
        _, collection = again(tmp_path)
        assert collection.table("changes").to_pylist() == [
            {"id": site.url("/a"), "change": "removed"}
        ]
        site.routes["/a"] = tagged(page("fern"))
        assert found(again(tmp_path)[1], "fern") == [site.url("/a")]


def test_an_outage_keeps_pages_for_a_time_and_a_host_that_is_down_fails_the_run(tmp_path):
    routes = {"/": page("fern", "/a"), "/a": page("fern moss", "/b"), "/b": page("fern")}
    with Site(routes) as site, Site({"/": page("amber")}) as other:
        build([site.url(), other.url()], tmp_path, settings=QUICK)
        routes["/a"] = Reply(status=503)
        jobs, collection = again(tmp_path)
        assert (jobs["crawl"].counters["stale pages"], len(found(collection, "fern"))) == (1, 3)

        site.close()
        other.routes["/"] = page("cobalt")
        result = cli("run", "-s", tmp_path)
        assert result.returncode == 1
        assert f"127.0.0.1:{site.port} did not give 3 of its 3 pages" in result.stderr
        collection = webmill.open(tmp_path)
        assert (len(found(collection, "fern")), found(collection, "cobalt")) == (3, [other.url()])

        assert found(again(tmp_path, **{"crawl.outage_days": 0})[1], "fern") == []


def test_a_run_that_must_not_fetch_does_not_begin_a_crawl(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("amber")
    with Site({"/": page("fern")}) as site:
        settings = {"refresh.fetch": False}
        report = webmill.run(
            [site.url(), notes], tmp_path / "store", only="pages", settings=settings
        )
    assert site.log == []
    assert "fetches nothing" in next(job for job in report.jobs if job.job == "crawl").notes[0]


def test_only_the_stored_responses_that_hold_a_change_are_written_again(tmp_path):
    def parts():
        return {file.resolve() for file in tmp_path.glob("current/responses/*")}

    routes = {f"/{n}": tagged(page(f"fern {n}<!-- {'x' * 2_200_000} -->")) for n in range(4)}
    front = tagged(page("", "/0", "/gone", "/1", "/2", "/robots.txt", "/3"))
    with Site(routes | {"/": front, "/robots.txt": typed("# none", "text/plain")}) as site:
        build(site.url(), tmp_path, settings=QUICK, only="pages")
        first = parts()
        webmill.run(store=tmp_path, only="pages")
        assert len(first & parts()) == 2
        site.routes["/3"] = page("cobalt")
        webmill.run(store=tmp_path, only="pages")
        assert len(first & parts()) == 1
    stored = webmill.open(tmp_path).table("responses")["url"].to_pylist()
    assert sorted(stored) == sorted(map(site.url, [*site.routes, "/gone"]))


def test_with_a_budget_the_pages_that_change_go_first(tmp_path):
    routes = {f"/{n}": page(f"still {n}") for n in range(6)}
    with Site(routes | {"/": page("", *routes)}) as site:
        build(site.url(), tmp_path, settings=QUICK, only="pages")
        site.routes["/4"] = page("amber")
        again(tmp_path)
        site.routes["/4"] = page("cobalt")
        site.log.clear()
        _, collection = again(tmp_path, **{"crawl.max_rechecks": 1})
    assert site.paths == ["/robots.txt", "/4"]
    assert (found(collection, "cobalt"), collection.tables["pages"]) == ([site.url("/4")], 7)


def test_a_host_that_gets_none_of_the_budget_keeps_its_sitemap_and_has_its_rules_obeyed(tmp_path):
    routes = {"/": page("amber", "/b"), "/a": page("fern"), "/b": page("moss")}
    with Site(routes | {"/robots.txt": "Sitemap: /map.xml", "/map.xml": sitemap("/a")}) as site:
        build(site.url(), tmp_path, settings=QUICK, only="pages")
        site.routes["/robots.txt"] += "\nUser-agent: *\nDisallow: /b"
        site.log.clear()
        webmill.run(store=tmp_path, only="pages", settings={"crawl.max_rechecks": 0})
    assert site.paths == ["/robots.txt", "/map.xml"]
    assert webmill.open(tmp_path).table("pages")["id"].to_pylist() == [site.url(), site.url("/a")]


def test_a_stored_link_that_logs_out_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGIN", "user:word")
    front = tagged(page("amber", "/a") + '<a href="/bye">Log out</a>')
    with Site({"/": front, "/a": page("fern")}) as site:
        settings = QUICK | {"crawl.credentials": [f"{site.root} basic LOGIN"]}
        build(site.url(), tmp_path, settings=settings, only="pages")
        webmill.run(store=tmp_path, only="pages")
    assert site.paths == ["/robots.txt", "/", "/a"] * 2


def test_a_page_that_stays_counts_for_the_budget_of_its_host(tmp_path):
    chain = {f"/{n}": tagged(page(f"fern {n}", f"/{n + 1}")) for n in range(6)}
    with Site(chain) as site:
        build(site.url("/0"), tmp_path, settings=QUICK | {"crawl.max_host_pages": 2}, only="pages")
        webmill.run(store=tmp_path, only="pages")
    assert webmill.open(tmp_path).tables["pages"] == 2


def test_a_refresh_header_is_followed_for_as_long_as_it_is_sent(tmp_path):
    stub, long = page("amber"), page("reed " * 100)
    routes = {"/": page("", "/a", "/b"), "/none": page("fern"), "/d": page("moss")}
    with Site(routes | {"/a": tagged(stub), "/b": tagged(long, Refresh="60")}) as site:
        plain = build(site.url(), tmp_path, settings=QUICK, only="pages").table("pages")["id"]
        before = dict(site.routes)
        site.routes["/a"] = tagged(stub, Refresh="0; url=none")
        site.routes["/b"] = tagged(long, Refresh="60; URL='/d'")
        for _ in range(2):
            webmill.run(store=tmp_path, only="pages")
            pages = webmill.open(tmp_path).table("pages")["id"].to_pylist()
            assert pages == [site.url(path) for path in ("/", "/b", "/d", "/none")]
        site.routes = before
        webmill.run(store=tmp_path, only="pages")
    assert webmill.open(tmp_path).table("pages")["id"] == plain


@pytest.mark.parametrize("fetches", [(False, True, False), (True,)])
def test_a_forgotten_page_is_not_stored_but_its_links_are_followed(tmp_path, fetches):
    with Site({"/": page("amber", "/a"), "/a": page("fern", "/b"), "/b": page("moss")}) as site:
        build(site.url(), tmp_path, settings=QUICK)
        for fetch in fetches:
            _, collection = again(tmp_path, **{"pages.forget": ["*/a"], "refresh.fetch": fetch})
            assert collection.table("pages")["id"].to_pylist() == [site.url(), site.url("/b")]
            assert site.url("/a") not in collection.table("responses")["url"].to_pylist()


@pytest.mark.parametrize("seed", range(3))
def test_every_night_equals_a_fresh_crawl(seed, tmp_path):
    rng, paths = random.Random(seed), [f"/{n}" for n in range(14)]

    def anything():
        head = rng.choice(
            [
                "",
                "",
                "",
                '<meta name="robots" content="noindex">',
                f'<link rel="canonical" href="{rng.choice(paths)}">',
            ]
        )
        html = page(
            " ".join(rng.choices(WORDS, k=rng.randint(1, 30))), *rng.sample(paths, 3), head=head
        )
        return rng.choice(
            [html, tagged(html), tagged(html), tagged(html), None, redirect(rng.choice(paths))]
        )

    settings = QUICK | {"index.segment_bytes": 2500, "termsets.min_support": 2}
    with Site({path: anything() for path in paths} | {"/": tagged(page("", *paths[:4]))}) as site:
        site.routes["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
        site.routes["/map.xml"] = sitemap(site.url(paths[-1]))
        build(site.url(), tmp_path / "store", settings=settings)
        for night in range(4):
            site.routes |= {path: anything() for path in rng.sample(paths, night)}
            _, ours = again(tmp_path / "store", **{"refresh.accept_changes": True})
            fresh = build(site.url(), tmp_path / f"fresh-{night}", settings=settings)
            assert_same_collection(ours, fresh, WORDS[:2])
            for query in ("url, state, reason, depth from urls", "url, body from responses"):
                assert ours.sql(f"select {query} order by url") == fresh.sql(
                    f"select {query} order by url"
                )
        assert_same_collection(
            again(tmp_path / "store", **{"refresh.fetch": False})[1], fresh, WORDS[:2]
        )
