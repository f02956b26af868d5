"""Tell what a user's sources are, and hand them to the jobs that read them."""

import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.crawl.tables import SEEDS
from webmill.engine.driver import Driver
from webmill.errors import UsageError, WebmillError
from webmill.pipeline.seed_lists import SEED_LISTS
from webmill.section import located
from webmill.settings import PathLike
from webmill.sources.files import printable
from webmill.sources.formats import format_of
from webmill.sources.listing import expand, find_file, has_folder
from webmill.sources.lists import HOST, names_a_collection, read_list
from webmill.sources.tables import SOURCES
from webmill.store import s3
from webmill.store.snapshot import Source

SIGNED = re.compile(r"[?&][\w-]*(sig|signature|token|key|credential)=", re.IGNORECASE)


class Use(NamedTuple):
    seeds: list[str]
    """The URLs to crawl from."""
    is_read: bool
    """Whether there are files to read."""


def add_sources(known: list[Source], given: Iterable[PathLike]) -> list[Source]:
    """A store's sources with any new ones after them. Adding one changes no id of another."""
    sources = list(known)
    for location in map(_locate, given):
        if location not in [source.location for source in sources]:
            sources.append(Source(location, _prefix(location, sources)))
    return sources


def put_sources(driver: Driver, sources: list[Source], earlier: pa.Table | None = None) -> pa.Table:
    """Return the rows of `seed_lists`. Given earlier ones, a list is taken as it was then."""
    all_seeds, listed = [], []
    for source in sources:
        seeds, is_read = _earlier_use(source, earlier) or _checked_use(source)
        all_seeds += seeds
        if is_read:
            driver.put(SOURCES, {"location": [source.location], "prefix": [source.prefix]})
        if seeds and not urls.is_web(source.location):
            entries = [*seeds, None] if is_read else seeds
            listed += [{"source": source.location, "url": url} for url in entries]
    driver.put(SEEDS, {"url": all_seeds})
    return pa.Table.from_pylist(listed, SEED_LISTS.schema)


def _earlier_use(source: Source, earlier: pa.Table | None) -> Use | None:
    if earlier is None:
        return None
    entries = earlier.filter(pc.equal(earlier["source"], source.location))["url"]
    return Use(entries.drop_null().to_pylist(), entries.null_count > 0) if len(entries) else None


def _checked_use(source: Source) -> Use:
    """A file keeps its first use, so that no edit turns its text into a crawl, or ends one."""
    use, location = _use_of(source.location), source.location
    if use.seeds and source.prefix is not None:
        raise WebmillError(
            f"{location} was read as a file of pages, and is now a list of URLs: "
            "to crawl them, give it another name"
        )
    if not use.seeds and source.prefix is None:
        raise WebmillError(
            f"{location} was a list of URLs to crawl, and is now missing or lists none: "
            "restore it, or take it out with webmill sources remove"
        )
    if not use.seeds and not use.is_read:
        raise WebmillError(f"{location} lists nothing")
    return use


def _locate(given: PathLike) -> str:
    written = os.fspath(given)
    if s3.is_s3(written):
        return "s3://{}/{}".format(*s3.split(written)).rstrip("/")
    if re.match(r"[A-Za-z][\w+.-]*://", written):
        url = urls.seed_url(written)
        if names_a_collection(url) and SIGNED.search(url):
            raise UsageError(
                f"{url.partition('?')[0]} was given with a key, which would be stored: "
                "download the file, or name it as s3://BUCKET/KEY"
            )
        return url
    if printable(written) != written:
        raise UsageError(f"the name {printable(written)} is not UTF-8: rename it")
    path = Path(located(written))
    if not written or not (path.exists() or expand(str(path))[1]):
        is_site = HOST.fullmatch(written) and not format_of(written)
        hint = f"; for a site, write https://{written}" if is_site else ""
        raise WebmillError(f"there is no file or folder {written}{hint}")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise UsageError(f"{written} is a pipe or a device, which cannot be read again: save it")
    return os.path.normpath(path)


def _use_of(location: str) -> Use:
    if urls.is_web(location):
        return Use([], True) if names_a_collection(location) else Use([location], False)
    if find_file(location) and (listed := read_list(location)):
        return Use(listed[0], bool(listed[1]))
    return Use([], True)


def _prefix(location: str, earlier: list[Source]) -> str | None:
    taken = {source.prefix for source in earlier if source.prefix is not None}
    if _use_of(location).seeds:
        return None
    if not taken:
        return ""
    parts = PurePosixPath(location.partition("?")[0] if urls.is_web(location) else location).parts
    name = next(part for part in reversed(parts) if not set(part) & set("*?"))
    names = (f"{name}/" if n == 1 else f"{name}-{n}/" for n in count(1))
    return next(
        prefix
        for prefix in names
        if prefix not in taken and not _is_folder_of_first(prefix, earlier)
    )


def _is_folder_of_first(prefix: str, sources: list[Source]) -> bool:
    """The first source's ids have no prefix, so one of its folders could pass for one."""
    return any(has_folder(source.location, prefix) for source in sources if source.prefix == "")
