"""List the files under a prefix or a glob on S3."""

import re
from collections.abc import Iterator

from pyarrow import fs

from webmill.errors import WebmillError
from webmill.sources.files import File, Skip, on_s3, reading
from webmill.sources.patterns import fits, matcher
from webmill.table import STORE_MARKER

WILDCARD = re.compile(r"[*?\[]")


def files_on_s3(location: str, skip: Skip) -> Iterator[File]:
    root, pattern = root_and_pattern(location)
    selector = fs.FileSelector(root, recursive=True, allow_not_found=True)
    objects = on_s3(location)[0].get_file_info(selector)
    markers = (found.path for found in objects if found.base_name == STORE_MARKER)
    stores = tuple(path.removesuffix(STORE_MARKER) for path in markers)
    is_wanted = matcher([f"/{pattern or '*'}"])
    names = {found.path[len(root) + 1 :]: found for found in objects if found.is_file}
    if not (wanted := list(filter(is_wanted, names))):
        raise WebmillError(f"there is no file or folder {location}")
    for name in wanted:
        if (found := names[name]).path.startswith(stores):
            continue
        if "/." in f"/{name}":
            skip(f"s3://{found.path}", "hidden", "")
        else:
            is_named = fits(name.split("/"), pattern.split("/"))
            yield File(f"s3://{found.path}", name, found.size, found.mtime_ns, is_named)


def root_and_pattern(location: str) -> tuple[str, str]:
    """The folder that a location names, and the pattern below it if it is a glob."""
    path = on_s3(location)[1]
    if not (wildcard := WILDCARD.search(path)):
        return path, ""
    cut = path.rindex("/", 0, wildcard.start())
    return (path, "") if is_s3_folder(location) else (path[:cut], path[cut + 1 :])


def is_s3_folder(path: str) -> bool:
    filesystem, key = on_s3(path)
    with reading(path):
        return bool(filesystem.get_file_info(key).type == fs.FileType.Directory)
