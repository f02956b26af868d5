"""Take one collection of a million pages through every job, with at most 2 GB in any process."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus, made_up_web
from benchmarks.commands import OPTIONAL_JOBS, measure
from benchmarks.report import Row, check

PAGES = 1_000_000
QUERY = "bada zuna"  # a common word, and one of the largest host's topic


def compare(repeats: int) -> Iterator[Row]:
    """Each command runs once, whatever the repeats: the first takes minutes."""
    with corpus.scratch() as folder:
        yield from measure_all(archives(PAGES), folder / "store")


def archives(pages: int) -> Path:
    path = corpus.WORK / f"made-up-web-{pages}"
    if not path.exists():
        with corpus.scratch() as folder:
            (unfinished := folder / path.name).mkdir()
            made_up_web.write(unfinished, pages)
            unfinished.rename(path)
    return path


def measure_all(source: Path, store: Path) -> Iterator[Row]:
    reports = yield from measure("the first run", store, "run", source)
    pages = next(report["tables"]["pages"] for report in reports if report["job"] == "pages")
    check(pages >= PAGES, f"the store has {pages:,} pages")
    reports = yield from measure("a night without change", store, "run")
    busy = [report["job"] for report in reports if report["tasks"] and not report["unchanged"]]
    check(busy == ["read"], f"the jobs with work to do were {busy}")
    for command in (("search", QUERY), ("suggest", QUERY), ("inspect",)):
        lines = yield from measure(f"`{command[0]}`", store, *command)
        check(bool(lines), f"{command[0]} printed {len(lines)} lines")
    for job in OPTIONAL_JOBS:
        reports = yield from measure(f"`{job}`", store, "run", "--also", job)
        [ours] = (report for report in reports if report["job"] == job)
        check(ours["tasks"] > 0, f"{job} wrote {ours['tables']} in {ours['tasks']} tasks")
