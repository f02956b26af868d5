"""What holds for every frontier policy."""

import pytest

from tests.engine.runners.support import assert_equal_stores, needs_java
from tests.jobs.crawl.crawling import crawl_with
from tests.jobs.crawl.wanted_sites import RYE, archive, example, shop, topic_site
from tests.site import Site
from webmill.engine.running_job import RunningJob

pytestmark = pytest.mark.usefixtures("in_process")

POLICIES = ["focus", "structure", "hidden"]


@pytest.fixture
def trial(request, tmp_path):
    """A site, and a function that crawls it by one policy."""
    routes = {
        "focus": topic_site(),
        "structure": shop(),
        "hidden": archive({"a": "rye loaf", "b": "rye", "c": "rye", "d": "loaf"}),
    }
    with Site(routes[request.param]) as site:
        settings = {
            "focus": {"examples": example(tmp_path, RYE), "tunnel": 1},
            "structure": {"sample": site.url("/item/11"), "pattern": tmp_path / "way.toml"},
            "hidden": {"examples": example(tmp_path, RYE), "max_queries": 3},
        }
        seed = site.url("/search/" if request.param == "hidden" else "/")

        def crawl(name, **options):
            chosen = {request.param: settings[request.param]}
            return crawl_with(seed, tmp_path / name, **chosen, **options).store

        expected = crawl("expected")
        (tmp_path / "way.toml").unlink(missing_ok=True)
        yield site, crawl, expected


@pytest.mark.parametrize(
    ("trial", "runner"),
    [*((name, "mrjob") for name in POLICIES), pytest.param("focus", "spark", marks=needs_java)],
    indirect=["trial"],
)
def test_tables_are_equal_on_every_runner(trial, runner):
    _, crawl, expected = trial
    elsewhere = {"mrjob": {"runner": "inline"}, "engine": {"partition_bytes": 5000}}
    assert_equal_stores(crawl("store", runner=runner, **elsewhere), expected)


@pytest.mark.parametrize("trial", POLICIES, indirect=True)
@pytest.mark.parametrize("step", ["expand", "urls"])
def test_a_broken_off_crawl_goes_on_and_fetches_nothing_twice(trial, monkeypatch, step):
    site, crawl, expected = trial
    unbroken, site.log = sorted(site.paths), []
    run_step = RunningJob._run_step

    def break_off(job, next_step):
        if next_step.name == step and len(site.log) >= 4:
            raise KeyboardInterrupt
        return run_step(job, next_step)

    with monkeypatch.context() as patch:
        patch.setattr(RunningJob, "_run_step", break_off)
        with pytest.raises(KeyboardInterrupt):
            crawl("store")
    assert_equal_stores(crawl("store"), expected)
    assert sorted(site.paths) == unbroken
