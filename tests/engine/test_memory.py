"""What a later run reuses, and what it must not."""

import shutil
from textwrap import dedent

import pytest

import webmill
from tests.support import ROOT

JOB_FILE = """
    import pyarrow.compute as pc
    from webmill.engine import STRING, Job, Step, Table
    from webmill.index.tables import PAGES

    TITLES = Table("titles", {{"title": STRING}})
    def titles(pages, task):
        return {{"title": pc.{function}(pages["title"])}}
    JOB = Job(Step("titles", reads=PAGES, reduce=titles, writes=[TITLES]), needs=["pages"])
"""
SHUFFLING_JOB = """
    from dataclasses import replace
    from webmill.engine import STRING, Job, Step, Table
    from webmill.index.tables import PAGES

    NAMES = Table("names", {"title": STRING})
    DISTINCT = replace(NAMES, name="distinct_names")
    def distinct(names, task):
        return {"title": names["title"].unique()}
    JOB = Job(
        Step("names", reads=PAGES, reduce=lambda pages, task: pages, writes=[NAMES]),
        Step("distinct", NAMES, [DISTINCT], key="title", partitions=3, reduce=distinct),
        needs=["pages"],
        writes=[NAMES, DISTINCT],
    )
"""


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    shutil.copytree(ROOT / "sample_data" / "mills", folder / "site")
    webmill.run(folder / "site", folder / "store", settings={"index.segment_bytes": 10_000})
    return folder


def jobs_that_ran(place, **options):
    report = webmill.run(store=place / "store", **options)
    return {
        job.job: job for job in report.jobs if job.tasks and not job.unchanged and job.job != "read"
    }


def test_nothing_runs_when_nothing_changed(place):
    before = sorted(place.glob("store/data/*/*"))
    assert jobs_that_ran(place) == {}
    added = set(place.glob("store/data/*/*")) - set(before)
    assert {path.parent.name for path in added} <= {"changes"}


def test_an_edit_reruns_one_segment_and_no_job_on_links(place):
    page = place / "site" / "wheels" / "overshot.html"
    page.write_text(page.read_text().replace("bucket", "cobalt"))
    ran = jobs_that_ran(place)
    assert not {"links", "anchors", "pagerank"} & set(ran)
    assert ran["postings"].tasks == 1 < ran["postings"].reused_tasks
    collection = webmill.open(place / "store")
    assert collection.table("changes").to_pylist() == [
        {"id": "wheels/overshot.html", "change": "changed"}
    ]
    assert [hit.id for hit in collection.search("cobalt")] == ["wheels/overshot.html"]


def test_a_setting_reruns_only_the_jobs_that_look_at_it(place):
    assert set(jobs_that_ran(place, settings={"pagerank.damping": 0.5})) == {"pagerank"}
    assert jobs_that_ran(place, settings={"search.k1": 2}) == {}
    assert set(jobs_that_ran(place, unset=["pagerank.damping"])) == {"pagerank"}


def test_only_keeps_the_other_tables_while_they_hold(place):
    jobs_that_ran(place, only="pages")
    assert "termsets" in webmill.open(place / "store").tables
    (place / "site" / "new.txt").write_text("a new page")
    jobs_that_ran(place, only="index")
    assert "termsets" not in webmill.open(place / "store").tables


def test_a_user_s_job_is_remembered_and_reruns_when_its_code_changes(place):
    file = place / "titles.py"
    file.write_text(dedent(JOB_FILE).format(function="utf8_lower"))
    assert "titles" in jobs_that_ran(place, also=str(file))
    assert jobs_that_ran(place) == {}
    file.write_text(dedent(JOB_FILE).format(function="utf8_upper"))
    assert set(jobs_that_ran(place)) == {"titles"}
    titles = webmill.open(place / "store").table("titles")["title"].to_pylist()
    assert any(titles)
    assert titles == [title.upper() for title in titles]


def test_a_shuffle_is_reused_whole_or_not_at_all(place):
    file, page = place / "shuffling.py", place / "site" / "wheels" / "overshot.html"
    file.write_text(dedent(SHUFFLING_JOB))
    jobs_that_ran(place, only=str(file))
    for old, new, tasks in [("cobalt", "nickel", 1), ("<title>", "<title>A", 1 + 1 + 3)]:
        page.write_text(page.read_text().replace(old, new))
        assert jobs_that_ran(place, only=str(file))["shuffling"].tasks == tasks
        collection = webmill.open(place / "store")
        distinct = collection.table("distinct_names")["title"].to_pylist()
        assert sorted(distinct) == sorted(set(collection.table("pages")["title"].to_pylist()))
