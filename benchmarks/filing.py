"""Train on 20 Newsgroups and file it, against scikit-learn; and the memory of a large catalogue."""

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import webmill
from benchmarks import corpus
from benchmarks.categories import DATA, PEER, texts_of
from benchmarks.measure import WEBMILL, peer_script, race, webmill_run
from benchmarks.report import Row, check, note
from benchmarks.scaling import MAX_GIGABYTES, memory_peaks

CATEGORIES, PAGES, WORDS, VOCABULARY = 2_500, 25_000, 500, 400_000


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        yield from speed(folder, repeats)
        yield memory(folder)


def speed(folder: Path, repeats: int) -> Iterator[Row]:
    data = DATA / "20newsgroups"
    built = webmill_run(folder, data / "docs.jsonl.gz")()
    copies = [
        shutil.copytree(built, folder / f"copy{n}", symlinks=True) for n in range(repeats + 1)
    ]
    peer = peer_script(folder, "linear_svc.py", texts_of(built), data / "train.csv")
    inner = {"peer": [], "webmill": []}

    def theirs() -> None:
        inner["peer"].append(json.loads(peer().read_text())["seconds"])

    def ours() -> None:
        arguments = "-s", copies.pop(), "--json", "--set", f"categories.labels={data / 'train.csv'}"
        lines = subprocess.check_output([WEBMILL, "run", *arguments]).splitlines()
        [job] = (job for job in map(json.loads, lines) if job["job"] == "categories")
        check(job["tables"]["categories"] >= 18_846, "every post is filed")
        inner["webmill"].append(job["seconds"])

    ours()  # fills the Numba cache
    inner["webmill"].clear()
    whole = (timing.seconds for timing in race({"peer": theirs, "webmill": ours}, repeats).values())
    work = "train on 20 Newsgroups and file it"
    yield Row(f"{work}: the job", PEER, *map(statistics.median, inner.values()), times_as_fast=2)
    yield Row(f"{work}: the whole command", PEER, *whole, times_as_fast=2)


def memory(folder: Path) -> Row:
    source = write_directory(folder / "directory.jsonl")
    with memory_peaks() as peaks:
        store = webmill_run(folder, source, "--only=categories", "--set=categories.column=topic")()
        subprocess.run([WEBMILL, "catalogue", folder / "catalogue", "-s", store], check=True)
    filed = webmill.open(store).sql("select * from categories where rank = 1 and not labelled")
    right = [row["category"] == path_of(int(row["id"])) for row in filed.to_pylist()]
    check(
        sum(right) > PAGES / 20, f"{sum(right):,} of {PAGES // 10:,} further pages are filed right"
    )
    note(f"  {len(list((folder / 'catalogue').rglob('*.html'))):,} files in the catalogue")
    work = (
        f"a catalogue of {CATEGORIES:,} categories and {PAGES:,} pages: peak memory of any process"
    )
    return Row(work, "the limit", MAX_GIGABYTES, max(peaks) / 1e9, unit="GB", at_most=1)


def path_of(page: int) -> str:
    return "/".join(f"{page % CATEGORIES:04d}")


def write_directory(path: Path) -> Path:
    """Words by Zipf's law, a twentieth of them on the page's subject. A tenth have no label."""
    random = np.random.default_rng(0)
    subjects = random.integers(1000, VOCABULARY, (CATEGORIES, 40))
    with path.open("w") as file:
        for page in range(PAGES):
            common = (VOCABULARY ** random.random(WORDS)).astype(int)
            own = random.choice(subjects[page % CATEGORIES], WORDS // 20)
            alike = (page + CATEGORIES * random.integers(1, 10, 2)) % PAGES
            record = {
                "id": str(page),
                "text": " ".join(f"w{word}" for word in (*common, *own)),
                "links": list(map(str, (*alike, *random.integers(0, PAGES, 8)))),
                "topic": path_of(page) if page < PAGES * 0.9 else None,
            }
            print(json.dumps(record), file=file)
    return path
