import shutil
import subprocess
import sys

import pytest

import webmill
from tests.jobs.crawl.crawling import crawl_with
from tests.jobs.crawl.wanted_sites import OTHER, RYE, example, topic_site
from tests.site import Reply, Site, page
from tests.support import ROOT
from webmill import verify
from webmill.errors import WebmillError

pytestmark = pytest.mark.usefixtures("in_process")


def paths(site, urls):
    return sorted(url.removeprefix(site.root) for url in urls)


@pytest.mark.parametrize(("tunnel", "kept"), [(2, ["/r1", "/r2"]), (3, ["/far", "/r1", "/r2"])])
def test_the_crawl_tunnels_a_bounded_way_and_says_what_it_left(tmp_path, tunnel, kept):
    with Site(topic_site()) as site:
        done = crawl_with(site.url(), tmp_path, focus={"words": "rye loaves", "tunnel": tunnel})
    assert paths(site, done.pages) == kept
    assert ("/far" in site.paths) == ("/far" in kept)
    assert len(site.paths) == len(set(site.paths))
    assert done.reported(site.url("/private")) == "robots.txt"
    assert done.reported("http://elsewhere.test/") == "out of scope"
    off, far = (webmill.why(site.url(path), tmp_path) for path in ("/b", "/far"))
    assert (off.reason, off.score, off.threshold) == ("off the topic", 0, 0.1)
    assert far.score > 0.1 if "/far" in kept else far.reason == "beyond focus.tunnel"


def test_links_are_fetched_in_the_order_of_their_promise(tmp_path):
    gap = "filler " * 20
    links = f"<a href=/a>one</a> {gap} rye <a href=/b>two</a> {gap} <a href=/c>rye</a> {gap}"
    routes = {"/": links, "/c": page(RYE * 3, "/d"), "*": page(OTHER)}
    with Site(routes) as site:
        done = crawl_with(
            site.url(), tmp_path, focus={"words": "rye"}, crawl={"round_pages": 1, "max_pages": 4}
        )
    assert site.paths == ["/robots.txt", "/", "/c", "/d", "/b"]
    assert done.reported(site.url("/a")) == "crawl.max_pages was reached"


def test_a_page_of_the_genre_lifts_its_siblings(tmp_path):
    routes = {"/": page("exam exam", "/list", "/news"), "*": page("syllabus exam database")}
    routes |= {
        "/list": page("list", "/c1", "/c2", "/c3"),
        "/news": page("news", "/n1", "/n2", "/n3"),
    }
    routes |= {f"/n{n}": page(f"{OTHER} {n}") for n in (1, 2, 3)}
    with Site(routes) as site:
        focus = {"genre": "syllabus exam", "words": "databases"}
        done = crawl_with(site.url(), tmp_path, focus=focus, crawl={"round_pages": 1})
    courses = [n for n, path in enumerate(site.paths) if path.startswith("/c")]
    assert courses == list(range(courses[0], courses[0] + 3))
    assert paths(site, done.pages) == ["/c1", "/c2", "/c3"]


def chains(visit):
    """Two endless chains, of which one is on the topic."""
    if visit.path in ("/", "/robots.txt"):
        return page("", "/on/x", "/off/x")
    return page(f"{RYE if '/on/' in visit.path else OTHER} {visit.path}", f"{visit.path}x")


def test_agents_starve_off_the_topic_and_live_on_it(tmp_path):
    with Site({"*": chains}) as site:
        focus = {"words": "rye", "policy": "arachnid", "agents": 3}
        done = crawl_with(site.url(), tmp_path, focus=focus, crawl={"max_pages": 16})
    # Each of two agents leaves the seed with 1.375, and a page costs 0.25.
    assert sum("/off/" in path for path in site.paths) == 6
    assert done.reported(site.url("/off/" + "x" * 7)) == "no agent took a link to it"
    assert len(done.pages) == 9


def test_patience_ends_a_crawl_that_finds_nothing_more(tmp_path):
    with Site({"*": chains, "/on/xx": page(RYE)}) as site:
        focus = {"words": "rye", "tunnel": 99, "patience": 3, "keep": "all"}
        done = crawl_with(site.url(), tmp_path, focus=focus)
    assert "focus.patience ran out" in done.report.skipped
    assert len(done.pages) == len(site.paths) - 1 < 12


def test_a_stray_page_on_the_topic_prolongs_a_crawl_only_so_far(tmp_path):
    def numbered(visit):
        return page(f"{RYE if visit.path.endswith('00') else OTHER} {visit.path}")

    links = "".join(f"<a href=/{number}>link</a>" for number in range(1, 1000))
    with Site({"/": links, "/robots.txt": "", "*": numbered}) as site:
        done = crawl_with(
            site.url(),
            tmp_path,
            focus={"words": "rye", "patience": 150, "keep": "all"},
            crawl={"connections": 8},
        )
    assert 150 < len(done.pages) < 700


def test_examples_may_be_urls_elsewhere_and_widen_no_scope(tmp_path):
    there = {"/moved": Reply(status=302, headers={"Location": "/e"}), "/e": page(RYE, "/secret")}
    with Site(topic_site()) as site, Site(there) as other:
        examples = [other.url("/moved"), other.url("/gone")]
        done = crawl_with(site.url(), tmp_path / "store", focus={"examples": examples})
        assert done.pages == {*map(site.url, ["/r1", "/r2", "/far"]), other.url("/e")}
        assert "/secret" not in other.paths
        assert f"the example {other.url('/gone')} could not be read (HTTP 404)" in done.report.notes
        assert crawl_with((), tmp_path / "store", refresh={"fetch": False}).pages == done.pages
        with pytest.raises(WebmillError, match=r"focus.examples: .*/gone could not be read"):
            crawl_with(site.url(), tmp_path / "other", focus={"examples": examples[1:]})


def test_a_night_follows_changes_and_forgetting_keeps_the_selection(tmp_path):
    with Site(topic_site()) as site:
        focus = {"examples": example(tmp_path, RYE)}
        crawl_with(site.url(), store := tmp_path / "store", focus=focus)
        site.routes |= {"/b": page(f"{RYE} now", "/new"), "/new": page(f"{RYE} new")}
        site.routes["/r2"] = page(f"{OTHER} no more")
        assert paths(site, crawl_with((), store).pages) == ["/b", "/far", "/new", "/r1"]
    webmill.forget([site.url("/new")], store)
    collection = webmill.open(store)
    assert paths(site, collection.table("pages")["id"].to_pylist()) == ["/b", "/far", "/r1"]
    assert site.url("/new") not in collection.table("verdicts")["url"].to_pylist()
    assert webmill.why(site.url("/r2"), store).reason == "off the topic"


@pytest.mark.parametrize("lost", [["verdicts"], ["verdicts", "urls"]])
def test_a_repair_keeps_the_selection(tmp_path, lost):
    with Site(topic_site()) as site:
        done = crawl_with(site.url(), tmp_path, focus={"words": "rye"})
    for table in lost:
        shutil.rmtree(tmp_path / "data" / table)
    verify(tmp_path, repair=True)
    assert set(webmill.open(tmp_path).table("pages")["id"].to_pylist()) == done.pages
    reason = webmill.why(site.url("/b"), tmp_path).reason
    assert reason == ("left out, for a reason that is lost" if "urls" in lost else "off the topic")


def test_an_outage_loses_no_page_and_is_told_though_few_pages_are_on_the_topic(tmp_path):
    with Site(topic_site()) as site:
        done = crawl_with(site.url(), tmp_path, focus={"words": "rye"}, crawl={"retries": 0})
        site.routes = {"*": Reply(status=503)}
        with pytest.raises(webmill.TroubleError, match="did not give 3 of its 3 pages"):
            crawl_with((), tmp_path)
    assert set(webmill.open(tmp_path).table("pages")["id"].to_pylist()) == done.pages


def test_filters_alone_select_from_a_whole_crawl(sample_web, tmp_path):
    done = crawl_with(sample_web["bakery"], tmp_path, focus={"languages": "fr,de"})
    assert done.pages == {f"{sample_web['bakery']}recipes/pain-de-campagne.html"}
    assert done.report.skipped["not in one of focus.languages"] == 18


def test_the_example_configuration_finds_the_water_wheels(sample_web, tmp_path):
    webmill.run(sample_web.values(), tmp_path, only="pages", conf=ROOT / "conf/focused.toml")
    pages = webmill.open(tmp_path).table("pages")["id"].to_pylist()
    assert sum("/wheels/" in url for url in pages) >= max(5, len(pages) / 2)


def test_two_policies_at_once_are_refused(tmp_path):
    with Site() as site, pytest.raises(webmill.UsageError, match="only one of"):
        crawl_with(site.url(), tmp_path, focus={"words": "rye"}, hidden={"policy": "generic"})
    assert not site.log


def test_a_plain_crawl_imports_no_policy():
    code = "import sys, webmill_jobs.crawl.rounds, webmill_jobs.sources.read; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    declarations = {"webmill.focus", "webmill.focus.settings", "webmill.focus.tables"}
    assert {name for name in loaded if ".focus" in name} == declarations


def test_files_are_selected_by_the_examples_that_the_crawl_fetched(tmp_path, in_process):
    (note := tmp_path / "note.txt").write_text("rye bread oven flour")
    (other := tmp_path / "other.txt").write_text("gears shafts axles")
    with Site({"/": page("rye bread oven flour")}) as site:
        settings = {"crawl.delay": 0, "focus.examples": [site.url()]}
        webmill.run([site.url(), note, other], tmp_path / "store", only="pages", settings=settings)
    ids = webmill.open(tmp_path / "store").table("pages")["id"].to_pylist()
    assert [name for name in ids if name.endswith(".txt")] == ["note.txt"]
