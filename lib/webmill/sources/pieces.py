"""Cut a source into pieces, and group them into tasks of about equal work."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from secrets import token_hex

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.sources.archive_cuts import stretch_starts
from webmill.sources.choice import chosen_files
from webmill.sources.files import ContentError, File, Skip, is_remote, printable, reading
from webmill.sources.formats import LEFT_OUT, compression_of, format_of
from webmill.sources.listing import find_file, list_files
from webmill.sources.lists import locate_entries, read_list
from webmill.sources.records import open_parquet, row_group_runs
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import Piece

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
    pieces = []
    for file in _files_of(location, settings, skip):
        kind, path, state = format_of(file.name), printable(file.path), _state(file)
        if kind in LEFT_OUT:
            skip(path, LEFT_OUT[kind], "")
            continue
        for start, end, weight in _cut(file, kind, settings.task_bytes):
            origin = f"{place:05} {path}\t{start:014} {end} {state} {context}"
            of_file = os.fsencode(file.path), file.name, prefix, kind, file.size, file.is_named
            pieces.append(Piece(*of_file, start, end, weight, location, origin))
    total = sum(piece.weight for piece in pieces)
    bulky = max(BULKY_TASKS * settings.task_bytes, BULKY_SHARE * total)
    return [piece._replace(is_bulky=True) if piece.weight > bulky else piece for piece in pieces]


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
        return chosen_files(list_files(location, skip, settings.exclude), settings.include, skip)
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


def _cut(file: File, kind: str | None, task_bytes: int) -> list[Stretch]:
    compression = compression_of(file.name)
    ratio = PACKING_RATIO if compression else 1
    # A remote file's footer is left for the task that reads it, unless the file is worth cutting.
    if kind == "parquet" and not compression:
        if file.size >= REMOTE_CUT_BYTES or not is_remote(file.path):
            with suppress(ContentError), reading(file.path), open_parquet(file.path) as parquet:
                runs = row_group_runs(parquet, task_bytes)
                return [(run.numbers.start, run.numbers.stop, run.size) for run in runs]
    elif kind == "archive" and compression == "gzip" and not is_remote(file.path):
        with suppress(ContentError), reading(file.path):
            starts = stretch_starts(file.path, file.size, task_bytes // ratio + 1)
            return [(a, b, ratio * (b - a)) for a, b in pairwise([*starts, file.size])]
    return [(0, None, ratio * file.size)]  # reading it will report any fault
