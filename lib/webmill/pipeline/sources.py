"""Tell what a user's sources are, and hand them to the jobs that read them."""

import os
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path, PurePosixPath

from webmill import urls
from webmill.crawl.tables import SEEDS
from webmill.engine.driver import Driver
from webmill.errors import UsageError, WebmillError
from webmill.settings import PathLike
from webmill.sources.files import printable
from webmill.sources.formats import format_of
from webmill.sources.listing import expand, find_file, has_folder
from webmill.sources.lists import HOST, names_a_collection, read_list
from webmill.sources.tables import SOURCES
from webmill.store import s3
from webmill.store.snapshot import Source

SIGNED = re.compile(r"[?&][\w-]*(sig|signature|token|key|credential)=", re.IGNORECASE)


def add_sources(known: list[Source], given: Iterable[PathLike]) -> list[Source]:
    """A store's sources with any new ones after them. Adding one changes no id of another."""
    sources = list(known)
    for location in map(_locate, given):
        if location not in [source.location for source in sources]:
            sources.append(Source(location, _prefix(location, sources)))
    return sources


def put_sources(driver: Driver, sources: list[Source]) -> None:
    all_seeds = []
    for source in sources:
        seeds, is_read = _use_of(source.location)
        # A file keeps its first use, so that an edit cannot turn its text into a crawl.
        if seeds and source.prefix is not None:
            raise WebmillError(
                f"{source.location} was read as a file of pages, and is now a list of URLs: "
                "to crawl them, give it another name"
            )
        if not seeds and not is_read:
            raise WebmillError(f"{source.location} lists nothing")
        all_seeds += seeds
        if is_read:
            driver.put(SOURCES, {"location": [source.location], "prefix": [source.prefix]})
    driver.put(SEEDS, {"url": all_seeds})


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
    path = Path(written).expanduser().absolute()
    if not written or not (path.exists() or expand(str(path))[1]):
        is_site = HOST.fullmatch(written) and not format_of(written)
        hint = f"; for a site, write https://{written}" if is_site else ""
        raise WebmillError(f"there is no file or folder {written}{hint}")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise UsageError(f"{written} is a pipe or a device, which cannot be read again: save it")
    return os.path.normpath(path)


def _use_of(location: str) -> tuple[list[str], bool]:
    """The URLs to crawl from, and whether there are files to read."""
    if urls.is_web(location):
        return ([], True) if names_a_collection(location) else ([location], False)
    if find_file(location) and (listed := read_list(location)):
        return listed[0], bool(listed[1])
    return [], True


def _prefix(location: str, earlier: list[Source]) -> str | None:
    taken = {source.prefix for source in earlier if source.prefix is not None}
    if _use_of(location)[0]:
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
    first = next(source.location for source in sources if source.prefix == "")
    return has_folder(first, prefix)
