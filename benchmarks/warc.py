"""Read WARC into text and links, against warcio with lxml. Whole commands are timed."""

import json
import shutil
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import webmill
from benchmarks import corpus
from benchmarks.crawl import TEXT_TOLERANCE, visible_characters, webmill_pages
from benchmarks.measure import CORES, peer_script, race, webmill_run
from benchmarks.report import Row, check, versioned

SITES = ("jdk", "postgres", "python")
FILES = 16
LINK_TOLERANCE = 0.05  # the sides differ on frames, and on how they spell an address


def compare(repeats: int) -> Iterator[Row]:
    many, one = archives()
    peer = f"{versioned('warcio')} with {versioned('lxml')}"
    for source, described in ((many, f"{FILES} files"), (one, "one file")):
        with corpus.scratch() as folder:
            sides = {
                "warcio": peer_script(folder, "warcio_lxml.py", source, str(CORES)),
                "webmill": webmill_run(folder, source, "--only", "pages"),
            }
            sides["webmill"]()  # fills the bytecode, Numba and file caches
            theirs, ours = race(sides, repeats).values()
            pages = check_same_work(theirs.result, ours.result)
        work = f"WARC into text and links, {pages:,} pages in {described}"
        yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=2)


def archives() -> tuple[Path, Path]:
    """The sites' pages, gzipped record by record: a folder of files, and all of them as one."""
    many, one = corpus.WORK / "warc", corpus.WORK / "sites.warc.gz"
    if not one.exists():
        pages = [
            (f"http://{name}.test/{path.relative_to(root)}", path)
            for name, root in zip(SITES, map(corpus.site, SITES), strict=True)
            for path in sorted(root.rglob("*.html"))
        ]
        many.mkdir(exist_ok=True)
        with (unfinished := one.with_suffix(".part")).open("wb") as whole:
            for number in range(FILES):
                share = pages[len(pages) * number // FILES : len(pages) * (number + 1) // FILES]
                write_archive(share, path := many / f"{number:02d}.warc.gz")
                with path.open("rb") as file:
                    shutil.copyfileobj(file, whole)
        unfinished.rename(one)
    return many, one


def write_archive(pages: list[tuple[str, Path]], path: Path) -> None:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for url, page in pages:
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            payload = BytesIO(page.read_bytes())
            writer.write_record(
                writer.create_warc_record(url, "response", payload, http_headers=headers)
            )


def check_same_work(output: Path, store: Path) -> int:
    theirs, their_links = {}, 0
    for path in output.iterdir():
        with path.open(encoding="utf-8") as lines:
            for page in map(json.loads, lines):
                theirs[page["url"]] = page["text"]
                their_links += len({target for target, _ in page["links"]} - {page["url"]})
    ours = webmill_pages(store)
    check(len(theirs) == len(ours), f"warcio has {len(theirs):,} pages, webmill {len(ours):,}")
    share = visible_characters(ours) / visible_characters(theirs)
    check(abs(share - 1) <= TEXT_TOLERANCE, f"webmill has {share:.1%} of lxml's text")
    pairs = webmill.open(store).sql("select count(distinct (source, target)) from links")
    share = pairs[0][0].as_py() / their_links
    check(abs(share - 1) <= LINK_TOLERANCE, f"webmill has {share:.1%} of lxml's links")
    return len(ours)
