"""Tell what a user's sources are, and hand them to the jobs that read them."""

import glob
import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from webmill import urls
from webmill.api.settings import PathLike
from webmill.crawl.tables import SEEDS
from webmill.engine.driver import Driver
from webmill.errors import UsageError, WebmillError
from webmill.sources.files import lines
from webmill.sources.formats import PAGE_FORMATS, RECORD_FORMATS, format_of
from webmill.sources.tables import SOURCES
from webmill.store.snapshot import Source


def add_sources(known: list[Source], given: Iterable[PathLike]) -> list[Source]:
    """A store's sources with any new ones after them. Adding one changes no id of another."""
    sources = list(known)
    for location in map(_locate, given):
        if location not in [source.location for source in sources]:
            sources.append(Source(location, _prefix(location, sources)))
    return sources


def put_sources(driver: Driver, sources: list[Source]) -> None:
    seeds = []
    for source in sources:
        if addresses := _seeds_of(source.location):
            seeds += addresses
        else:
            driver.put(SOURCES, {"location": [source.location], "prefix": [source.prefix]})
    driver.put(SEEDS, {"url": seeds})


def _locate(given: PathLike) -> str:
    written = os.fspath(given)
    if re.match(r"[A-Za-z][\w+.-]*://", written):
        return urls.seed_url(written)
    path = Path(written).expanduser().absolute()
    if not written or not (path.exists() or glob.glob(str(path), recursive=True)):  # noqa: PTH207
        looks_like_host = re.fullmatch(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/.*)?", written)
        is_site = looks_like_host and not format_of(written)
        hint = f"; for a site, write https://{written}" if is_site else ""
        raise WebmillError(f"there is no file or folder {written}{hint}")
    if path.is_file() and not format_of(written) and not _seeds_of(str(path)):
        suffixes = " ".join([*PAGE_FORMATS, *RECORD_FORMATS])
        raise UsageError(
            f"{written} is neither a list of URLs nor a file ending in one of {suffixes}"
        )
    return os.path.normpath(path)


def _prefix(location: str, earlier: list[Source]) -> str | None:
    taken = {source.prefix for source in earlier if source.prefix is not None}
    if _seeds_of(location):
        return None
    if not taken:
        return ""
    name = next(part for part in reversed(Path(location).parts) if not set(part) & set("*?"))
    names = (f"{name}/" if n == 1 else f"{name}-{n}/" for n in count(1))
    return next(
        prefix
        for prefix in names
        if prefix not in taken and not _is_folder_of_first(prefix, earlier)
    )


def _is_folder_of_first(prefix: str, sources: list[Source]) -> bool:
    """The first source's ids have no prefix, so one of its folders could pass for one."""
    return any(Path(source.location, prefix).is_dir() for source in sources if source.prefix == "")


def _seeds_of(location: str) -> list[str]:
    """The URLs that a source is: itself, or the lines of a text file that begins with one."""
    if urls.is_web(location):
        return [location]
    if not Path(location).is_file() or format_of(location) not in (None, "text"):
        return []
    entries = (line.strip() for line in lines(location))
    written = (entry for entry in entries if entry and not entry.startswith("#"))
    try:
        first = next(written, "")
    except WebmillError:  # not text at all
        return []
    return (
        [urls.seed_url(url) for url in (first, *written)]
        if urls.is_web(first) and " " not in first
        else []
    )
