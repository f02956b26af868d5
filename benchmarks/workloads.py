"""For each job, write an input of any size and make the command that works on it."""

import itertools
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import corpus, graphs, nginx
from benchmarks.crawl import FULL_SPEED
from benchmarks.measure import Command, webmill_job, webmill_run

# The sizes at scale 1. Each should take about 2 s after start-up.
SITE_COPIES = 3  # of the 1,169 pages of `postgres`
TEXT_BYTES = 250_000_000
LINKS = 7_000_000
BASKETS = 800_000

DRAWS_PER_BASKET = 20
ITEMS = 10_000


class Workload(NamedTuple):
    run: Command
    table: str  # the folder, inside the output, of the table that shows the work was done
    rows: int | None = None  # that it must have, where the input tells


def crawl(folder: Path, scale: float, servers: ExitStack) -> Workload:
    pages = write_site(folder / "site", scale)
    seed = servers.enter_context(nginx.serve(folder / "site"))
    run = webmill_run(folder, seed, "--only", "pages", *FULL_SPEED)
    return Workload(run, "current/pages", pages)


def read(folder: Path, scale: float, _: ExitStack) -> Workload:
    pages = write_site(folder / "site", scale)
    return Workload(webmill_run(folder, folder / "site", "--only", "pages"), "current/pages", pages)


def text_job(name: str, folder: Path, scale: float, _: ExitStack) -> Workload:
    path = folder / "pages.parquet"
    corpus.write_documents(shuffled_source_files(scale * TEXT_BYTES), path)
    rows = pq.read_metadata(path).num_rows if name == "terms" else None
    return Workload(webmill_job(folder, name, "--in", f"pages={path}"), name, rows)


def pagerank(folder: Path, scale: float, _: ExitStack) -> Workload:
    sources, targets, _ = graphs.power_law(int(scale * LINKS))
    links = pa.table({"source": sources, "target": targets})
    path = folder / "links.parquet"
    # Ids are strings, as in a store.
    pq.write_table(links.cast(pa.schema(dict.fromkeys(links.column_names, pa.string()))), path)
    pages = np.count_nonzero(np.bincount(np.concatenate([sources, targets])))
    return Workload(webmill_job(folder, "pagerank", "--in", f"links={path}"), "ranks", pages)


def termsets(folder: Path, scale: float, _: ExitStack) -> Workload:
    shape = int(scale * BASKETS), DRAWS_PER_BASKET
    draws = (ITEMS ** np.random.default_rng(0).random(shape)).astype(np.int32)  # Zipf's law
    path = folder / "baskets.txt"
    with path.open("w") as file:
        file.writelines(" ".join(map(str, set(basket.tolist()))) + "\n" for basket in draws)
    arguments = "--in", f"baskets={path}", "--set", "termsets.min_support=0.01"
    return Workload(webmill_job(folder, "termsets", *arguments), "termsets")


def write_site(root: Path, scale: float) -> int:
    """Write copies of a real site under one home page, and return the number of pages."""
    originals = sorted(corpus.site("postgres").glob("*.html"))
    count = max(1, round(scale * SITE_COPIES * len(originals)))
    links = []
    for number, original in zip(range(count), itertools.cycle(originals)):
        copy = number // len(originals)
        page = root / str(copy) / original.name
        page.parent.mkdir(parents=True, exist_ok=True)
        # No two bodies are equal, so none can be skipped as already parsed.
        page.write_bytes(original.read_bytes() + f"<p>Copy {copy}</p>".encode())
        # The links of a whole copy reach all of its pages; those of a part may not.
        if original == originals[0] or copy == count // len(originals):
            links.append(f'<a href="{copy}/{original.name}">{original.stem}</a>')
    (root / "index.html").write_text(f"<title>Copies</title>{' '.join(links)}")
    return count + 1


def shuffled_source_files(size: float) -> Iterator[tuple[str, str]]:
    """Yield files of the Linux source in random order, so that every size has the same mix."""
    files = list(corpus.read_documents(corpus.linux_source()))
    random.Random(0).shuffle(files)
    for lap in itertools.count():
        for name, text in files:
            yield f"{lap}/{name}", text
            size -= len(text)
            if size <= 0:
                return


# Each takes an empty folder, a scale, and a stack that stops any server when the runs are over.
WORKLOADS: dict[str, Callable[[Path, float, ExitStack], Workload]] = {
    "crawl": crawl,
    "read": read,
    "postings": partial(text_job, "postings"),
    "terms": partial(text_job, "terms"),
    "pagerank": pagerank,
    "termsets": termsets,
}
