import pytest

import webmill
from tests.aws import aws, bucket  # noqa: F401
from tests.jobs.crawl.crawling import crawl_with
from tests.jobs.crawl.wanted_sites import item, shop
from tests.site import Site, page
from webmill.errors import WebmillError
from webmill.focus.navigation import Navigation
from webmill_jobs.crawl.patterns import read_pattern, write_pattern

pytestmark = pytest.mark.usefixtures("in_process")


def items(site):
    return {site.url(path) for path in site.routes if path.startswith("/item/")}


@pytest.mark.parametrize("has_file", [True, False])
def test_later_runs_follow_only_the_pattern_and_find_new_pages(tmp_path, has_file):
    file, store = tmp_path / "way.toml", tmp_path / "store"
    with Site(shop()) as site:
        structure = {"sample": site.url("/item/11"), "pattern": str(file) * has_file}
        first = crawl_with(site.url(), store, structure=structure)
        assert first.pages == items(site)
        assert "/news/2" in site.paths
        [text] = first.collection.table("navigation")["pattern"].to_pylist()
        assert Navigation.parse(text, "") == Navigation([[r"/list\?page=\d+"]], [r"/item/\d+"])
        assert not has_file or file.read_text() == text

        site.routes, site.log = shop(pages=4), []
        site.routes["/item/42"] = page("This item is sold out")
        later = crawl_with((), store)
    assert later.pages == items(site) - {site.url("/item/42")}
    assert not [path for path in site.paths if "news" in path or "map" in path]
    assert later.reported(site.url("/news/1")) == "off the navigation pattern"
    assert later.reported(site.url("/list?page=2")) == "no target of the navigation pattern"
    story = webmill.why(site.url("/item/42"), store)
    assert story.reason == "not built like structure.sample"
    assert story.score < story.threshold == 0.6
    offline = crawl_with((), store, refresh={"fetch": False})
    assert (offline.pages, offline.collection.tables["navigation"]) == (later.pages, 1)


def test_a_pattern_can_lie_on_s3(bucket):  # noqa: F811
    file = f"{bucket}/way.toml"
    assert read_pattern(file) is None
    write_pattern(file, "targets = ['/é']\n")
    assert read_pattern(file) == "targets = ['/é']\n"


def test_the_pattern_outlasts_its_sample_and_is_learnt_again_when_its_file_is_deleted(tmp_path):
    file, store = tmp_path / "way.toml", tmp_path / "store"
    file.write_text("steps = ['/list.*']\ntargets = '/item/.2'")
    with Site(shop()) as site:
        sample = site.routes.pop("/item/11")
        structure = {"sample": site.url("/item/11"), "pattern": file}
        done = crawl_with(site.url(), store, structure=structure)
        assert done.pages == {site.url("/item/12"), site.url("/item/22")}
        assert "(HTTP 404), so every target is indexed" in " ".join(done.report.notes)
        site.routes["/item/11"] = sample
        file.unlink()
        assert crawl_with((), store).pages == items(site)


def test_a_pattern_written_by_hand_needs_no_sample(tmp_path):
    (file := tmp_path / "way.toml").write_text(
        "steps = ['/list.*']\ntargets = '/item/.1'", "utf-16"
    )
    with Site(shop()) as site:
        done = crawl_with(site.url(), tmp_path / "store", structure={"pattern": file})
    assert done.pages == {site.url("/item/11"), site.url("/item/21")}
    assert "/item/12" not in site.paths


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("odd.html", "<table><tr><td><ul><li>Unlike any</ul></table>", "none of the 9 pages"),
        ("plain.txt", "No markup", "must be one HTML page"),
        ("missing.html", None, "structure.sample: .*missing.html"),
    ],
)
def test_a_sample_that_leads_nowhere_is_explained(tmp_path, name, content, fault):
    if content:
        (tmp_path / name).write_text(content)
    with Site(shop()) as site, pytest.raises(WebmillError, match=fault):
        crawl_with(site.url(), tmp_path / "store", structure={"sample": tmp_path / name})


def test_another_sample_is_learnt_anew(tmp_path):
    for name, html in {"item": item("saved"), "news": page("saved", "/x")}.items():
        (tmp_path / f"{name}.html").write_text(html)
    with Site(shop()) as site:
        crawl_with(site.url(), tmp_path / "store", structure={"sample": tmp_path / "item.html"})
        done = crawl_with((), tmp_path / "store", structure={"sample": tmp_path / "news.html"})
    assert site.url("/news/2") in done.pages
    assert not done.pages & items(site)
