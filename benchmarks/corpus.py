"""Find the corpora, fetching each into the work folder the first time that it is needed."""

import gzip
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

SHARED = Path(__file__).resolve().parents[2] / "shared"
WORK = Path(os.environ.get("WEBMILL_BENCH_DIR", "~/.cache/webmill-bench")).expanduser().resolve()
SITES = ("handbook", "jdk", "linux", "postgres", "python", "rust")
DOCUMENTS = pa.schema({"id": pa.string(), "text": pa.string()})
ROW_GROUP_BYTES = 16_000_000


@contextmanager
def scratch() -> Iterator[Path]:
    """Make a temporary folder in the work folder, so that every side writes to the same disk."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=WORK) as folder:
        yield Path(folder)


def shared_lines(name: str) -> list[str]:
    """Read a gzipped file of the shared test data."""
    with gzip.open(SHARED / "data" / name, "rt", encoding="utf-8") as file:
        return list(file)


def newsgroup_posts() -> list[str]:
    posts = map(json.loads, shared_lines("categories/20newsgroups/docs.jsonl.gz"))
    return [f"{post['title']}\n{post['text']}" for post in posts]


def site(name: str) -> Path:
    folder = WORK / "sites" / name
    if not folder.exists():
        subprocess.run([SHARED / "get-sites", folder.parent, name], check=True, stdout=sys.stderr)
    return folder


def linux_source() -> Path:
    """Return a Parquet file with the path and text of each text file of the Linux source."""
    path = WORK / "linux-source.parquet"
    if not path.exists():
        with scratch() as folder:
            # Renamed when complete, so that an interrupted run leaves no short corpus behind.
            unfinished = folder / path.name
            write_documents(_text_files(_download_linux(folder)), unfinished)
            unfinished.rename(path)
    return path


def read_documents(path: Path) -> Iterator[tuple[str, str]]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group)
            yield from zip(rows["id"].to_pylist(), rows["text"].to_pylist(), strict=True)


def write_documents(documents: Iterable[tuple[str, str]], path: Path) -> None:
    with pq.ParquetWriter(path, DOCUMENTS) as writer:
        group, size = [], 0
        for name, text in documents:
            group.append({"id": name, "text": text})
            size += len(text)
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_pylist(group, DOCUMENTS))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, DOCUMENTS))


def _download_linux(folder: Path) -> Path:
    subprocess.run(["apt-get", "-qq", "update"], check=False)  # only root may; old lists often do
    # linux-source is empty: it depends on the package of the release's own kernel.
    depends = subprocess.check_output(["apt-cache", "depends", "linux-source"], text=True).split()
    package = next(word for word in depends if word.startswith("linux-source-"))
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder / f"usr/src/{package}.tar.xz"


def _text_files(archive: Path) -> Iterator[tuple[str, str]]:
    with tarfile.open(archive) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            try:
                text = tar.extractfile(member).read().decode()
            except UnicodeDecodeError:
                continue
            if text.strip() and "\0" not in text:
                yield member.name.partition("/")[2], text
