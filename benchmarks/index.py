"""Index the Linux source with stems, positions and stored text, against Tantivy."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
import tantivy

import webmill
from benchmarks import corpus
from benchmarks.measure import CORES, peer_script, race, webmill_run
from benchmarks.report import Row, check, versioned

# From very common to rare. Most are no word as they stand, so an index without stems fails.
STEMS = ("the", "devic", "regist", "alloc", "interrupt", "mutex", "schedul", "hibern", "penguin")
# The analysers differ on accents and on very long words.
FREQUENCY_TOLERANCE = 0.01


def compare(repeats: int) -> Iterator[Row]:
    source = corpus.linux_source()
    with corpus.scratch() as folder:
        sides = {
            "Tantivy": peer_script(folder, "tantivy_indexer.py", source, str(CORES)),
            "webmill": webmill_run(folder, source, "--only", "index"),
        }
        sides["webmill"]()  # fills the bytecode, Numba and file caches
        theirs, ours = race(sides, repeats).values()
        check_same_index(source, theirs.result, ours.result)
        their_size = megabytes(theirs.result, "*.idx", "*.pos", "*.term")
        our_size = megabytes(ours.result, "current/postings/*.parquet")

    peer = versioned("Tantivy")
    gigabytes = sum(len(text.encode()) for _, text in corpus.read_documents(source)) / 1e9
    work = f"index the Linux source ({gigabytes:.2f} GB of text)"
    yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=3)
    yield Row("size of its postings", peer, their_size, our_size, unit="MB", at_most=0.75)


def check_same_index(source: Path, index: Path, store: Path) -> None:
    searcher = tantivy.Index.open(str(index)).searcher()
    collection = webmill.open(store)

    def number(query: str) -> int:
        return int(collection.sql(query).column(0)[0].as_py() or 0)

    files, pages = pq.read_metadata(source).num_rows, number("select count(*) from pages")
    check(
        files == searcher.num_docs == pages,
        f"of {files:,} files, Tantivy has {searcher.num_docs:,} and webmill {pages:,}",
    )
    for stem in STEMS:
        theirs = searcher.doc_freq("text", stem)
        ours = number(f"select sum(df) from postings where term = '{stem}'")
        check(
            theirs > 0 and abs(ours - theirs) <= FREQUENCY_TOLERANCE * theirs,
            f"{stem!r} is in {theirs:,} documents for Tantivy and {ours:,} for webmill",
        )


def megabytes(folder: Path, *patterns: str) -> float:
    files = [file for pattern in patterns for file in folder.glob(pattern)]
    check(bool(files), f"{len(files)} files match {', '.join(patterns)}")
    return sum(file.stat().st_size for file in files) / 1e6
