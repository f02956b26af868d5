"""Choose which files of a source are read, and group them into tasks of about equal work."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from secrets import token_hex

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.sources.archive_cuts import stretch_starts
from webmill.sources.files import ContentError, Skip, is_remote, printable, reading
from webmill.sources.formats import FORMATS, RECORD_FORMATS, compression_of, format_of, suffix_of
from webmill.sources.listing import File, find_file, list_files, matches
from webmill.sources.lists import locate_entries, read_list
from webmill.sources.records import open_parquet, row_group_runs
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import Piece

ASSET_SUFFIXES = {".css", ".js", ".mjs", ".map", ".svg", ".json", ".xml", ".webmanifest"}
ASSETS_PER_PAGE = 5  # a folder with more is a program that happens to hold some HTML
BULKY_SHARE = 1 / 8  # with more pieces than that, a task for each keeps the workers busy
BULKY_TASKS = 2
PACKING_RATIO = 4  # about what gzip gains on text
REQUESTS_AT_ONCE = 4
REMOTE_CUT_BYTES = 64 * MB

Stretch = tuple[int, int | None, int]
"""A piece's start, end and weight."""


def list_pieces(
    location: str, prefix: str, place: int, context: str, settings: ReadSettings, skip: Skip
) -> list[Piece]:
    """The pieces of the source at this place among a store's. The context is all else that their
    documents depend on."""
    files = _files_of(location, settings, skip)
    cuts = [(file, *cut) for file in files for cut in _cut(file, settings.task_bytes)]
    total = sum(weight for *_, weight in cuts)
    bulky = max(BULKY_TASKS * settings.task_bytes, BULKY_SHARE * total)
    return [
        Piece(
            path=os.fsencode(file.path),
            name=file.name,
            prefix=prefix,
            format=format_of(file.name),
            size=file.size,
            start=start,
            end=end,
            is_named=file.is_named,
            is_bulky=weight > bulky,
            weight=weight,
            source=location,
            origin=f"{place:05} {printable(file.path)}\t{start:014} {_state(file)} {context}",
        )
        for file, start, end, weight in cuts
    ]


def in_tasks(pieces: Iterable[Piece], settings: ReadSettings) -> Iterator[list[Piece]]:
    """The pieces of each task, all from one source. A bulky piece stands alone."""
    task: list[Piece] = []
    filled = 0
    for piece in pieces:
        if task and (
            filled >= settings.task_bytes or piece.is_bulky or piece.source != task[0].source
        ):
            yield task
            task, filled = [], 0
        task.append(piece)
        filled += piece.weight
    yield task


def _state(file: File) -> str:
    """A file whose time is unknown counts as changed."""
    return f"{file.size} {token_hex(8) if file.modified is None else file.modified}"


def _files_of(location: str, settings: ReadSettings, skip: Skip) -> list[File]:
    if not (file := find_file(location)):
        return _chosen(list_files(location, skip, settings.exclude), settings, skip)
    if not (listed := read_list(location)):
        return [file]
    paths = list(dict.fromkeys(locate_entries(location, listed[1], settings.paths_root)))
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(lambda path: _listed_file(path, location), paths))


def _listed_file(path: str, list_path: str) -> File:
    if not (file := find_file(path)):
        raise WebmillError(
            f"{list_path} lists {path}, which is not there: "
            "set read.paths_root to the folder or URL that its entries start from"
        )
    return file


def _chosen(files: list[File], settings: ReadSettings, skip: Skip) -> list[File]:
    """Leave out what comes with a collection without being part of it."""
    if settings.include:
        reason, kept = (
            "not in read.include",
            [f for f in files if matches(f.name, settings.include)],
        )
    elif corpus := _beir_corpus(files):
        reason, kept = "not the corpus of its BEIR folder", corpus
    else:
        reason, kept = "asset of a site", _without_assets(files)
    for file in sorted(set(files) - set(kept)):
        skip(printable(file.path), reason, "")
    return kept


def _beir_corpus(files: list[File]) -> list[File]:
    named = [file for file in files if file.name.startswith(("corpus", "queries"))]
    records = [file for file in named if format_of(file.name) in RECORD_FORMATS]
    corpus, queries = (
        [file for file in records if not file.is_named and file.name.startswith(stems)]
        for stems in (("corpus.", "corpus/"), ("queries.", "queries/"))
    )
    return corpus if queries else []


def _without_assets(files: list[File]) -> list[File]:
    """A site's scripts and styles are not pages, and its CSV files are downloads."""
    suffixes = [suffix_of(file.name) for file in files]
    are_assets = [
        each in ASSET_SUFFIXES or FORMATS.get(each) in RECORD_FORMATS for each in suffixes
    ]
    if ASSETS_PER_PAGE * sum(FORMATS.get(each) == "html" for each in suffixes) < sum(are_assets):
        return files
    pairs = zip(files, are_assets, strict=True)
    return [file for file, is_asset in pairs if file.is_named or not is_asset]


def _cut(file: File, task_bytes: int) -> list[Stretch]:
    kind, compression = format_of(file.name), compression_of(file.name)
    is_local, ratio = not is_remote(file.path), PACKING_RATIO if compression else 1
    # A remote file's footer is left for the task that reads it, unless the file is worth cutting.
    if kind == "parquet" and not compression and (is_local or file.size >= REMOTE_CUT_BYTES):
        with suppress(ContentError), reading(file.path), open_parquet(file.path) as parquet:
            runs = row_group_runs(parquet, task_bytes)
            return [(run.numbers.start, run.numbers.stop, run.size) for run in runs]
    elif kind == "archive" and compression == "gzip" and is_local:
        with suppress(ContentError), reading(file.path):
            starts = stretch_starts(file.path, file.size, task_bytes // ratio + 1)
            return [(a, b, ratio * (b - a)) for a, b in pairwise([*starts, file.size])]
    return [(0, None, ratio * file.size)]  # reading it will report any fault
