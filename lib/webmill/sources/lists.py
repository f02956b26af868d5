"""Read the files that only name other things: lists of seed URLs, and paths files."""

import re
from itertools import islice
from pathlib import Path
from posixpath import dirname, normpath

from webmill import urls
from webmill.errors import UsageError, WebmillError
from webmill.section import located
from webmill.sources.columns import column_name
from webmill.sources.delimited import DELIMITERS, split_cells
from webmill.sources.files import ContentError, is_remote, lines
from webmill.sources.formats import COLLECTION_FORMATS, format_of
from webmill.store import s3

SAMPLE_LINES = 200
URL_HEADINGS = {"url", "urls", "seed", "seeds", "address", "link", "website"}
REMARK_HEADINGS = {
    "name",
    "label",
    "site",
    "category",
    "note",
    "notes",
    "comment",
    "comments",
    "remarks",
}
HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/\S*)?")


def names_a_collection(entry: str) -> bool:
    """Whether a URL is of a file to read, and not of a page to crawl from."""
    return format_of(entry) in (*COLLECTION_FORMATS, "paths")


def read_list(path: str) -> tuple[list[str], list[str]] | None:
    """The seeds and the files that a file lists, or None if it is no list."""
    if format_of(path) == "paths":
        return [], [entry for _, entry in _entries(path)]
    if format_of(path) not in (None, "csv") or urls.is_web(path):
        return None
    try:
        sample = [entry for _, entry in _entries(path, SAMPLE_LINES)]
    except ContentError:  # not text at all
        return None
    listed = [entry for entry in sample if _is_entry(entry) or HOST.fullmatch(entry)]
    if not any(map(_is_entry, listed)) or 2 * len(listed) <= len(sample) - _headings(sample):
        return None
    seeds: list[str] = []
    files: list[str] = []
    for number, entry in _entries(path)[_headings(sample) :]:
        if format_of(entry) == "archive":
            files.append(entry)
            continue
        try:
            seeds.append(urls.seed_url(entry))
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    return seeds, files


def locate_entries(path: str, entries: list[str], root: str | None) -> list[str]:
    """Where the files of a list are. A list from afar cannot lead out of its host or bucket."""
    root = located(root)
    locations = [_locate(entry, root or _root_of(path, entry)) for entry in entries]
    for entry, location in zip(entries, locations, strict=True):
        if is_remote(path) and _origin(location) not in (_origin(path), root and _origin(root)):
            raise WebmillError(
                f"{path} lists {entry}, which lies elsewhere: to allow that, set read.paths_root"
            )
    return locations


def _entries(path: str, limit: int | None = None) -> list[tuple[int, str]]:
    """What stands on each line, less comments and what a spreadsheet puts around a cell."""
    written = [(n, line.strip()) for n, line in enumerate(islice(lines(path), limit), 1)]
    written = [(n, line) for n, line in written if line and not line.startswith(("#", "sep="))]
    if format_of(path) == "csv":
        return _url_column(written)
    return [(n, cell) for n, line in written if (cell := line.strip('"').strip())]


def _url_column(written: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The URLs of a table that holds nothing else but remarks. Any other table is records."""
    for delimiter in DELIMITERS:
        rows = [(n, split_cells(line, delimiter)) for n, line in written]
        for place, (_, cells) in enumerate(rows[:SAMPLE_LINES]):
            names = [column_name(cell) for cell in cells]
            ours = [column for column, name in enumerate(names) if name in URL_HEADINGS]
            if len(names) > 1 and ours and set(names) <= {"", *URL_HEADINGS, *REMARK_HEADINGS}:
                below = ((n, "".join(row[ours[0] : ours[0] + 1])) for n, row in rows[place + 1 :])
                return [(n, cell.strip()) for n, cell in below if cell.strip()]
    cells_alone = [(n, line.strip(f'{DELIMITERS}" ')) for n, line in written]
    # A delimiter outside quotes means a second column.
    has_more = re.compile(r'[^"][^,;\t]*[,;\t]+[^,;\t]|"[^"]*"[,;\t]+[^,;\t]')
    is_headed = any(column_name(cell) in URL_HEADINGS for _, cell in cells_alone[:SAMPLE_LINES])
    if not is_headed and any(has_more.match(line.lstrip(DELIMITERS)) for _, line in written):
        return []
    return [(n, cell) for n, cell in cells_alone if cell]


def _is_entry(entry: str) -> bool:
    return len(entry.split()) == 1 and (urls.is_web(entry) or format_of(entry) == "archive")


def _headings(sample: list[str]) -> int:
    """How many lines stand above the list: up to a heading such as "URL", else at most a title."""
    first = next(n for n, entry in enumerate(sample) if _is_entry(entry) or HOST.fullmatch(entry))
    return first if first and column_name(sample[first - 1]) in URL_HEADINGS else 0


def _root_of(path: str, entry: str) -> str:
    """Common Crawl's entries start from its root, and so repeat the folders of their list."""
    folder = dirname(path.partition("?")[0] if urls.is_web(path) else path)
    for slash in re.finditer("/", folder):
        if (
            entry.startswith(f"{folder[slash.end() :]}/")
            and folder[: slash.start()][-1:] not in ":/"
        ):
            return folder[: slash.start()]
    return folder


def _locate(entry: str, root: str) -> str:
    if urls.is_web(entry):
        return urls.seed_url(entry)
    if s3.is_s3(entry):
        return entry
    if urls.is_web(root):
        return urls.resolve(f"{root.rstrip('/')}/", entry) or entry
    if s3.is_s3(root):
        return "s3:/" + normpath(f"/{root.removeprefix('s3://')}/{entry}")
    return normpath(Path(root, entry))


def _origin(location: str) -> list[str]:
    return location.split("/")[:3] if is_remote(location) else []
