import json
from urllib.parse import parse_qsl, urlsplit

import pytest

import webmill
from tests.jobs.crawl.crawling import crawl_with, gaps
from tests.jobs.crawl.wanted_sites import FORM, archive, example, queries
from tests.site import Reply, Site, page, redirect, typed
from tests.support import ROOT
from webmill.errors import WebmillError
from webmill.focus.listings import NONSENSE

pytestmark = pytest.mark.usefixtures("in_process")

# Only "loaf", which the example lacks, leads to d.
TEXTS = {"a": "rye loaf", "b": "rye loaf loaves", "c": "rye loaf", "d": "loaf crust", "x": "gear"}


def documents(done):
    return "".join(sorted(url[-1] for url in done.pages if "/doc/" in url))


def run(site, folder, crawl=(), **hidden):
    hidden = {"examples": example(folder, "rye")} | hidden
    return crawl_with(site.url("/search/"), folder / "store", hidden=hidden, crawl=dict(crawl))


@pytest.mark.parametrize("policy", ["yield", "cosine", "do-nothing", "generic", "perfect"])
def test_terms_are_learnt_from_the_results_and_each_probe_is_recorded(tmp_path, policy):
    with Site(archive(TEXTS)) as site:
        done = run(site, tmp_path, policy=policy, filed_under="rye")
    assert documents(done) == "abcd"
    assert queries(site)[:3] == [NONSENSE, "rye", "loaf"]
    assert len(site.paths) == len(set(site.paths))
    assert done.reported(site.url("/about")) == "no search listed it"
    probes = done.collection.table("probes").to_pydict()
    assert sorted(probes["query"]) == sorted(queries(site))
    assert [probes[name][:3] for name in ("requests", "results", "new_results")] == [
        [1, 2, 2],
        [0, 3, 4],
        [0, 3, 1],
    ]
    assert ("crust" in queries(site)) == (policy != "perfect")
    assert webmill.why(site.url("/doc/d"), tmp_path / "store").query == "loaf"


def test_naive_bayes_learns_only_from_what_is_unlike_the_counter_examples(tmp_path):
    (tmp_path / "against.txt").write_text("gear gear shaft")
    texts = {"a": "rye loaf", "b": "rye gear gear shaft pinion"}
    with Site(archive(texts)) as site:
        run(site, tmp_path, policy="naive-bayes", counter_examples=[tmp_path / "against.txt"])
    assert "loaf" in queries(site)
    assert not {"gear", "pinion"} & set(queries(site))


def test_budgets_robots_and_the_delay_hold(tmp_path):
    with Site(archive(TEXTS) | {"/robots.txt": "User-agent: *\nDisallow: /doc/b"}) as site:
        done = run(site, tmp_path, {"delay": 0.1}, max_queries=2, max_result_pages=1)
    assert (queries(site), documents(done)) == ([NONSENSE, "rye"], "a")
    assert min(gaps(site.log)) > 0.085


def test_no_form_is_submitted_unless_that_is_asked_for(tmp_path):
    with Site(archive(TEXTS)) as site:
        crawl_with(
            site.url("/search/"), tmp_path, crawl={"scope": "host"}, hidden={"allow_post": True}
        )
    assert queries(site) == []


def test_post_needs_leave(tmp_path):
    with Site(archive(TEXTS, FORM.replace("<form", "<form method=post"))) as site:
        with pytest.raises(WebmillError, match="a form with q is sent by POST"):
            run(site, tmp_path)
        assert queries(site) == []
        assert documents(run(site, tmp_path, allow_post=True)) == "abcd"
    assert webmill.why(site.url("/find#q=rye"), tmp_path / "store").status == 200
    assert "q=rye" in [visit.posted for visit in site.log if visit.path == "/find"]


@pytest.mark.parametrize(
    ("routes", "fault", "asked"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /find"}, r"no result \(robots.txt\)", 0),
        ({"*": Reply(status=403)}, r"5 searches gave no result \(HTTP 403\)", 5),
        ({"/search/": Reply(status=404)}, r"could not be read \(HTTP 404\)", 0),
    ],
)
def test_a_search_that_refuses_is_left_alone(tmp_path, routes, fault, asked):
    (many := tmp_path / "many.txt").write_text("rye oat mill sail gear tide loaf crust stone")
    with Site(archive(TEXTS) | routes) as site, pytest.raises(WebmillError, match=fault):
        run(site, tmp_path, examples=[many])
    assert len(queries(site)) == asked


def test_a_redirect_is_a_list_or_a_lone_result(tmp_path):
    with Site(archive(TEXTS) | {"/find?q=rye": redirect("/doc/d")}) as site:
        assert documents(run(site, tmp_path, max_queries=2)) == "d"
    routes = archive(TEXTS, FORM.replace("/find", "/go"))
    routes |= {f"/go?q={term}": redirect(f"/find?q={term}") for term in (NONSENSE, "rye")}
    (other := tmp_path / "other").mkdir()
    with Site(routes) as site:
        assert documents(run(site, other, max_queries=2)) == "abc"


def test_a_json_api_is_paged_until_it_repeats_itself(tmp_path):
    def api(visit):
        asked = dict(parse_qsl(urlsplit(visit.path).query))
        found = [name for name, text in TEXTS.items() if asked["q"] in text.split()]
        hits = found[2 * int(asked["p"]) - 2 :][:2] or found[-1:]
        return typed(json.dumps({"hits": [{"id": name} for name in hits]}), "application/json")

    with Site(archive(TEXTS)) as site, Site({"*": api, "/robots.txt": ""}) as service:
        url, result_url = service.url("/?q={query}&p={page}"), site.url("/doc/{}")
        done = run(site, tmp_path, url=url, results="hits.id", result_url=result_url, max_queries=1)
    assert documents(done) == "abc"
    assert service.paths[1:] == [f"/?q=rye&p={number}" for number in (1, 2, 3)]


def test_a_table_of_values_fills_a_form_whose_answers_hold_the_records(tmp_path):
    form = "<form action=/t>From <input name=a> To <input name=b></form>"
    (values := tmp_path / "trips.csv").write_text(
        "To;From\nEly;Rye\n\nEly;Rye\nBath;Wells\n", "utf-8-sig"
    )
    with Site({"/": form, "*": lambda visit: page(f"Trains {visit.path}")}) as site:
        done = crawl_with(
            site.url(), tmp_path / "store", hidden={"values": values, "index_answers": True}
        )
    assert done.pages == set(map(site.url, ["/", "/t?a=Rye&b=Ely", "/t?a=Wells&b=Bath"]))
    assert webmill.why(site.url("/t?a=Rye&b=Ely"), tmp_path / "store").query == "to=Ely, from=Rye"


def test_a_night_keeps_refreshes_and_adds_even_when_the_form_breaks(tmp_path):
    texts, store = dict(TEXTS), tmp_path / "store"
    with Site(archive(texts)) as site:
        run(site, tmp_path)
        del texts["a"]
        texts |= {"d": "unlisted", "e": "rye"}
        night = crawl_with((), store)
        assert documents(night) == "bcde"
        texts_now = night.collection.table("pages")["text"].to_pylist()
        assert [text for text in texts_now if "crust" in text or "unlisted" in text] == [
            "unlisted\nAbout"
        ]
        site.routes["/search/"] = page("Search is closed")
        for keep_found in (True, False):
            with pytest.raises(webmill.TroubleError, match="no usable search form"):
                crawl_with((), store, hidden={"keep_found": keep_found})
        assert documents(crawl_with((), store, refresh={"fetch": False})) == "bcde"
        site.routes["/search/"] = FORM
        assert documents(crawl_with((), store, hidden={"keep_found": False})) == "bce"


def test_an_outage_loses_no_page(tmp_path):
    with Site(archive(TEXTS)) as site:
        done = run(site, tmp_path, {"retries": 0}, max_queries=3)
        site.routes = {"*": Reply(status=503)}
        with pytest.raises(webmill.TroubleError, match="did not give 5 of its 5 pages"):
            crawl_with((), done.store)
    assert set(webmill.open(done.store).table("pages")["id"].to_pylist()) == done.pages


def test_no_post_is_repeated_once_its_leave_is_withdrawn(tmp_path):
    with Site(archive(TEXTS, FORM.replace("<form", "<form method=post"))) as site:
        done = run(site, tmp_path, allow_post=True, index_answers=True, max_queries=2)
        site.log = []
        with pytest.raises(webmill.TroubleError, match="is sent by POST"):
            crawl_with((), done.store, hidden={"allow_post": False})
    assert "/doc/a" in site.paths
    assert not any(visit.posted for visit in site.log)


def test_a_post_keeps_to_the_scope_and_to_robots_txt(tmp_path):
    with Site({"/robots.txt": "User-agent: *\nDisallow: /find$"}) as other:
        form = f"<form method=post action={other.url('/find')}><input name=q></form>"
        with Site({"/search/": form}) as site:
            for scope, fault in {"host": "out of scope", "any": "robots.txt"}.items():
                with pytest.raises(WebmillError, match=fault):
                    run(site, tmp_path, {"scope": scope}, allow_post=True)
    assert other.paths == ["/robots.txt"]


def test_the_example_configuration_finds_the_sourdough(sample_web, tmp_path):
    webmill.run(sample_web.values(), tmp_path, only="pages", conf=ROOT / "conf/hidden-web.toml")
    collection = webmill.open(tmp_path)
    assert collection.tables["probes"] == 15
    assert (
        f"{sample_web['bakery']}recipes/sourdough.html"
        in collection.table("pages")["id"].to_pylist()
    )
