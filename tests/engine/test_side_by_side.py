"""Independent jobs run at once, and give the tables that they would give in order."""

from contextlib import closing

import pytest

from webmill.engine import registry
from webmill.engine.agenda import Agenda
from webmill.engine.driver import Driver
from webmill.engine.job import SKIPPED
from webmill.engine.report import Watcher
from webmill.engine.runners import start_runner
from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.parts import read_parts
from webmill.store.writer import writing
from webmill.table import STRING, Table

JOB = """
import sys, time
from pathlib import Path
from webmill.engine import STRING, Job, Step, Table

GIVEN, MADE = Table({reads!r}, {{"text": STRING}}), Table({writes!r}, {{"text": STRING}})
BETWEEN = Table("between", {{"text": STRING}}, scratch=True)

def first(rows, task):
    task.skip({name!r}, "for a test")
    return {{"text": [f"{{text}} {name}" for text in rows["text"].to_pylist()]}}

def second(rows, task):
    Path({folder!r}, {name!r}).touch()
    deadline = time.time() + 60
    while not Path({folder!r}, {awaits!r}).exists():
        if time.time() > deadline or {awaits!r} == "failure":
            sys.exit("it never came")
        time.sleep(0.01)
    return rows

JOB = Job(Step("1", GIVEN, [BETWEEN], map=first), Step("2", BETWEEN, [MADE], map=second))
"""

READS_SKIPPED = """
from webmill.engine import STRING, Job, Step, Table

SKIPPED, MADE = Table("skipped", {"item": STRING}), Table("b", {"text": STRING})
JOB = Job(Step("1", SKIPPED, [MADE], map=lambda rows, task: {"text": rows["item"]}))
"""

BINDS_ANOTHER = """
from webmill.engine import STRING, Job, Step, Table

THEIRS, OURS, MADE = (Table(name, {"text": STRING}) for name in ("a", "ours", "b"))
COPY = Step("1", OURS, [MADE], map=lambda rows, task: rows)

def plan(run):
    run.bind(OURS, run.parts(THEIRS))
    yield COPY

JOB = Job(COPY, plan=plan)
"""


@pytest.fixture
def job(tmp_path):
    def write(name, reads, writes, awaits=""):
        fields = {"name": name, "reads": reads, "writes": writes, "awaits": awaits}
        (path := tmp_path / f"{name}.py").write_text(JOB.format(folder=str(tmp_path), **fields))
        return str(path)

    return write


@pytest.fixture(scope="module")
def runner():
    with closing(start_runner("local", 2, {})) as started:
        yield started


def run(runner, folder, jobs, wanted):
    with writing(store := Folder(folder / "store")) as writer:
        driver = Driver(writer, runner, {}, Watcher())
        driver.put(Table("given", {"text": STRING}), {"text": ["by"]})
        reports = [report.job for report in driver.run_jobs(jobs)]
        tables = [*(Table(name, {"text": STRING}) for name in wanted), SKIPPED.only("item")]
        return reports, [read_parts(store, t, driver.parts(t))[0].to_pylist() for t in tables]


def test_jobs_overlap_unless_they_share_a_table(runner, job, tmp_path):
    jobs = [
        job("slow", "given", "a", awaits="quick"),
        job("after", "a", "b"),
        job("quick", "given", "c"),
        job("replacing", "c", "a"),
    ]
    reports, tables = run(runner, tmp_path, jobs, "abc")
    assert reports == ["slow", "after", "quick", "replacing"]
    assert tables == [["by quick replacing"], ["by slow after"], ["by quick"], reports]


@pytest.mark.parametrize(
    ("source", "made"), [(READS_SKIPPED, "early"), (BINDS_ANOTHER, "by early")]
)
def test_a_users_job_sees_all_that_earlier_jobs_wrote(runner, job, tmp_path, source, made):
    (late := tmp_path / "late.py").write_text(source)
    jobs = [job("early", "given", "a"), str(late), job("last", "given", "c")]
    assert run(runner, tmp_path, jobs, "b")[1] == [[made], ["early", "last"]]


def test_one_jobs_failure_ends_the_run(runner, job, tmp_path):
    jobs = [job("sound", "given", "a"), job("faulty", "given", "b", awaits="failure")]
    with pytest.raises(WebmillError, match=r"SystemExit: it never came \(.*faulty.py, line"):
        run(runner, tmp_path, jobs, "")


def test_the_jobs_that_need_only_pages_start_together():
    agenda = Agenda(registry.with_needs(["postings", "pagerank", "termsets", "copies"]))
    for name in ("crawl", "read", "pages"):
        assert list(iter(agenda.take_ready, None)) == [name]
        unwanted = agenda.finish(name)
    assert "documents" in unwanted
    assert {"postings", "canonicals", "copies"} <= set(iter(agenda.take_ready, None))
