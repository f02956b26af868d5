"""Store each page's URL, title, text and links: warcio_lxml.py FILE_OR_FOLDER CORES OUTPUT."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from multiprocessing import Pool
from pathlib import Path
from urllib.parse import urljoin

from lxml import etree
from warcio.archiveiterator import ArchiveIterator

# lxml.html's element classes would cost a Python call for each element.
PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, collect_ids=False, huge_tree=True)
BATCH_PAGES = 100

resolve = lru_cache(maxsize=1 << 17)(urljoin)


def responses(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        for record in ArchiveIterator(file, block_size=1 << 16):
            if record.rec_type == "response":
                yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()


def text_of(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def extract(url: str, body: bytes) -> dict[str, object]:
    root = etree.fromstring(body, PARSER)
    etree.strip_elements(root, "script", "style", with_tail=False)
    # Fragments and repeats go before resolving, and pages of one folder share the cache.
    written = {(a.get("href", "").partition("#")[0], text_of(a)) for a in root.iter("a")}
    folder = url.rpartition("/")[0] + "/"
    links = [(resolve(folder, reference), anchor) for reference, anchor in written if reference]
    content = root.find("body")
    return {
        "url": url,
        "title": root.findtext("head/title"),
        "text": "" if content is None else text_of(content),
        "links": [link for link in links if link[0].startswith("http")],
    }


def store(output: Path, pages: Iterable[tuple[str, bytes]]) -> None:
    with (output / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(extract(*page)) + "\n" for page in pages)


def store_file(output: Path, path: Path) -> None:
    store(output, responses(path))


def main(source: Path, cores: int, output: Path) -> None:
    """A process for each file or, for a single file, one that reads while the others parse."""
    output.mkdir()
    with Pool(cores) as pool:
        if source.is_dir():
            pool.map(partial(store_file, output), sorted(source.iterdir()), chunksize=1)
        else:
            pages = responses(source)
            batches = iter(lambda: list(islice(pages, BATCH_PAGES)), [])
            list(pool.imap_unordered(partial(store, output), batches))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
