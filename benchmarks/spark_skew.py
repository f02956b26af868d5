"""Run every default job on Spark over lopsided input, and see how much memory it takes."""

from collections.abc import Generator, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import webmill
from benchmarks import corpus, nginx
from benchmarks.crawl import FULL_SPEED
from benchmarks.measure import webmill_run
from benchmarks.report import Row, check
from benchmarks.scaling import MAX_GIGABYTES, memory_peaks

RECORDS = 1_000_001
SITE_PAGES, PAGES_IN_FOLDER = 200_000, 1000


def compare(repeats: int) -> Iterator[Row]:
    """A peak does not vary as a time does, so each input runs once."""
    with corpus.scratch() as folder:
        hub = write_records(folder / "records.parquet")
        work = "one term in each of a million pages, which all link to one"
        store = yield from measure(work, folder, folder / "records.parquet")
        best = store.sql("select id from ranks order by pagerank desc limit 1")["id"][0].as_py()
        df = store.sql("select sum(df) as df from postings where term = 'mill'")["df"][0].as_py()
        check((best, df) == (hub, RECORDS), f"{best} ranks first, and 'mill' is in {df:,} pages")

        pages = write_site(folder / "site")
        with nginx.serve(folder / "site") as seed:
            store = yield from measure(
                f"one host of {SITE_PAGES:,} pages", folder, seed, *FULL_SPEED
            )
        found = store.sql("select count(*) as pages from pages")["pages"][0].as_py()
        check(found == pages, f"the crawl has {found:,} of {pages:,} pages")


def measure(
    work: str, folder: Path, *arguments: str | Path
) -> Generator[Row, None, webmill.Collection]:
    with memory_peaks() as peaks:
        store = webmill_run(folder, *arguments, "--runner", "spark")()
    work = f"on Spark, peak memory of any one process: {work}"
    yield Row(work, "the limit", MAX_GIGABYTES, max(peaks) / 1e9, unit="GB", at_most=1)
    return webmill.open(store)


def write_records(path: Path) -> str:
    """Return the page that all the others link to."""
    urls = [f"http://mill.test/archive/{n // 1000}/page-{n}.html" for n in range(RECORDS)]
    texts = [f"The mill, page {n} of shelf{n % 977} in hall{n % 13}" for n in range(RECORDS)]
    links = [[urls[0], urls[n // 2]] for n in range(RECORDS)]
    pq.write_table(pa.table({"url": urls, "text": texts, "links": links}), path, 100_000)
    return urls[0]


def write_site(root: Path) -> int:
    folders = range(SITE_PAGES // PAGES_IN_FOLDER)
    for folder in folders:
        (root / f"f{folder}").mkdir(parents=True)
        names = [f"p{page}.html" for page in range(PAGES_IN_FOLDER)]
        for name in names:
            page = f'<p>The mill, {name} of shelf{folder}. <a href="/">Home</a>'
            (root / f"f{folder}" / name).write_text(page)
        (root / f"f{folder}/index.html").write_text(listing(names))
    (root / "index.html").write_text(listing([f"f{folder}/" for folder in folders]))
    return SITE_PAGES + len(folders) + 1


def listing(names: list[str]) -> str:
    return " ".join(f'<a href="{name}">{name}</a>' for name in names)
