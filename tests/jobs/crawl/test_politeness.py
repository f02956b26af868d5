import pytest

from tests.jobs.crawl.crawling import crawl, gaps
from tests.site import SILENCE, Reply, Site, page, redirect, sitemap
from webmill import WebmillError


def test_the_pace_holds_across_workers_rounds_redirects_and_sitemaps(tmp_path):
    routes = {
        "/robots.txt": "User-agent: *\nCrawl-delay: 0.3\nSitemap: /map.xml",
        "/map.xml": sitemap("/c"),
        "/": page("", "/moved", "/busy"),
        "/moved": redirect("/a"),
        "/busy": [Reply(status=429, headers={"Retry-After": "1"}), page("at last")],
        "*": page(),
    }
    with Site(routes) as site:
        done = crawl(site.url(), tmp_path, workers=2, connections=4, contact="me@example.org")
    assert done.pages == {site.url(path) for path in ("/", "/a", "/busy", "/c")}
    assert min(gaps(site.log)) >= 0.3
    assert gaps(site.log)[site.paths.index("/busy")] >= 1
    assert site.log[0].headers["User-Agent"].startswith("webmill/")
    assert site.log[0].headers["User-Agent"].endswith("(+me@example.org)")
    assert len(done.report.notes) == 1


def test_a_robots_txt_that_cannot_be_had_is_no_permission(tmp_path):
    answers = [Reply(status=status) for status in (404, 403, 503, 429)] + [SILENCE]
    sites = [Site({"/robots.txt": answer, "/": page("text")}).__enter__() for answer in answers]
    try:
        with pytest.raises(WebmillError, match=r"robots.txt could not be read \(HTTP 503\)"):
            crawl(sites[2].url(), tmp_path / "alone", retries=0)
        done = crawl([site.url() for site in sites], tmp_path / "all", timeout=1, retries=0)
        assert done.pages == {site.url() for site in sites[:2]}
        for site, cause in zip(sites[2:], ("HTTP 503", "HTTP 429", "timed out"), strict=True):
            assert set(site.paths) == {"/robots.txt"}
            assert done.reported(site.url()) == f"robots.txt could not be read ({cause})"
            del site.routes["/robots.txt"]
        assert len(crawl([], tmp_path / "all").pages) == 5
    finally:
        for site in sites:
            site.close()
