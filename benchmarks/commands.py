"""Time each command through each interface, on ten pages, a real site and ten times that."""

import json
import subprocess
from collections.abc import Generator, Iterator
from pathlib import Path
from time import perf_counter
from urllib.parse import urlencode
from urllib.request import urlopen

import webmill
from benchmarks import corpus
from benchmarks.measure import WEBMILL
from benchmarks.report import BenchmarkError, Row, note
from benchmarks.scaling import MAX_GIGABYTES, memory_peaks
from benchmarks.serving import webmill_serve
from benchmarks.workloads import SITE_COPIES, write_site

SITES = (10 / 1169, 1, 10)  # copies of `postgres`
OPTIONAL_JOBS = (
    "hosts",
    "hits",
    "bowtie",
    "related",
    "noise",
    "replicas",
    "rules",
    "phrases",
    "articles",
)
QUERIES = ("table", "function", "server", "index", "query", "user")
ASKED = ("search", "suggest", "plan")  # as a command, in Python and over HTTP


def compare(repeats: int) -> Iterator[Row]:
    """Each command runs once. The smallest site goes first too, to compile the kernels."""
    for number, copies in enumerate((SITES[0], *SITES)):
        with corpus.scratch() as folder:
            pages = write_site(folder / "site", copies / SITE_COPIES)
            rows = [*commands(f"{pages:,} pages", folder, with_clusters=number > 0)]
            rows += questions(f"{pages:,} pages", folder / "store")
            yield from rows if number else ()


def commands(size: str, folder: Path, with_clusters: bool) -> Iterator[Row]:
    site, store = folder / "site", folder / "store"
    for runner in ("spark", "mrjob") if with_clusters else ():
        yield from measure(
            f"{size}: run on {runner}", folder / runner, "run", site, "--runner", runner
        )
    yield from measure(f"{size}: run", store, "run", site)
    page = webmill.open(store).top_pages(1)[0].id
    for name, *arguments in (
        ("a night", "run"),
        ("optional jobs", "run", *(f"--also={job}" for job in OPTIONAL_JOBS)),
        *((command, command, QUERIES[0]) for command in ASKED),
        ("copies", "copies", site / page),
        ("links related", "links", "related", page),
        ("genealogy", "genealogy"),
        ("inspect", "inspect"),
        ("why", "why", page),
        ("sql", "sql", "select count(*) from links"),
        ("export", "export", folder / "pages.jsonl"),
        ("report", "report", folder / "report.html"),
        *((command, command) for command in ("history", "verify", "gc", "rollback")),
    ):
        yield from measure(f"{size}: {name}", store, *arguments)


def questions(size: str, store: Path) -> Iterator[Row]:
    """The mean of some queries after a first one, from Python and over HTTP."""
    collection = webmill.open(store)
    with webmill_serve(store) as server:
        for method in ASKED:

            def over_http(query: str, method: str = method) -> None:
                urlopen(f"{server.address}api/{method}?{urlencode({'q': query})}").read()

            times = [milliseconds(ask) for ask in (getattr(collection, method), over_http)]
            yield Row(f"{size}: {method} over HTTP", "Python", *times, unit="ms")


def milliseconds(ask) -> float:
    ask(QUERIES[0])
    start = perf_counter()
    for query in QUERIES[1:]:
        ask(query)
    return 1000 * (perf_counter() - start) / len(QUERIES[1:])


def measure(work: str, store: Path, *arguments: str | Path) -> Generator[Row, None, list[dict]]:
    """Run a command as a new process, and return its lines of JSON."""
    command = [WEBMILL, *arguments, "-s", store, *([] if arguments[0] == "export" else ["--json"])]
    with memory_peaks() as peaks:
        start = perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = perf_counter() - start
    if done.returncode:
        raise BenchmarkError(f"{work} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    jobs = [
        f"{line['job']} {line['seconds']:.1f} s"
        for line in lines
        if line.get("tasks") and "job" in line
    ]
    note(f"  {work}: {seconds:.1f} s, {max(peaks, default=0) / 1e9:.2f} GB; {', '.join(jobs)}")
    work = f"{work} ({seconds:,.2f} s): peak memory of any one process"
    yield Row(work, "the limit", MAX_GIGABYTES, max(peaks, default=0) / 1e9, unit="GB", at_most=1)
    return lines
