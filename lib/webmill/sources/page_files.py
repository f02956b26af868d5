"""Make documents of HTML and text files."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa

from webmill import urls
from webmill.arrays import encode, flatten, lists
from webmill.html.decode import decode_html, decode_plain
from webmill.html.parser import Pages, TooComplexError
from webmill.index.tables import DOCUMENTS, LINK
from webmill.sources.files import read_head
from webmill.sources.listing import Skip, printable
from webmill.sources.settings import ReadSettings
from webmill.table import STRING

# Without a base URL, links resolve as if the folder were the root of a file system.
FOLDER_ROOT = "file:///"
PATH_SAFE = "/!$&'()*+,;=:@[]"  # what a browser leaves unescaped in a path


def read_files(files: list[dict[str, Any]], settings: ReadSettings, skip: Skip) -> pa.Table:
    """Documents from rows of `pieces` that are pages and come from one source."""
    root = urls.normalise(f"{settings.base_url.rstrip('/')}/") if settings.base_url else None
    pages, ids, addresses = Pages(), [], []
    for file in files:
        path = os.fsdecode(file["path"])
        place = urls.resolve(root or FOLDER_ROOT, f"./{quote(file['name'], safe=PATH_SAFE)}") or ""
        if reason := _add_file(pages, path, file["format"], place, settings.max_bytes):
            skip(printable(path), reason, "")
        else:
            ids.append(file["prefix"] + file["name"])
            addresses.append(place if root else Path(path).as_uri())
    parsed = pages.table()
    columns = {name: parsed[name] for name in parsed.column_names}
    columns["links"] = links_to_ids(parsed["links"], files[0]["prefix"])
    return DOCUMENTS.conform(columns | {"id": ids, "url": addresses})


def links_to_ids(links: pa.ChunkedArray, prefix: str) -> pa.Array:
    """Rewrite the targets that lie below FOLDER_ROOT as the ids of those files."""
    flat, offsets = flatten(links)
    codes, targets = encode(flat.field("target"))
    ids = pa.array([_as_id(target, prefix) for target in targets.to_pylist()], STRING)
    rewritten = pa.StructArray.from_arrays(
        [ids.take(codes), flat.field("anchor")], fields=list(LINK)
    )
    return lists(offsets, rewritten)


def _as_id(target: str, prefix: str) -> str:
    if not target.startswith(FOLDER_ROOT):
        return target
    name = unquote(target.partition("?")[0].removeprefix(FOLDER_ROOT))
    return prefix + (f"{name}index.html" if name.endswith("/") or not name else name)


def _add_file(pages: Pages, path: str, kind: str, place: str, max_bytes: int) -> str | None:
    """Return why the file could not be added, if it could not."""
    try:
        body = read_head(path, max_bytes + 1)
        if len(body) > max_bytes:
            return "larger than read.max_bytes"
        if kind == "html":
            pages.add_html(decode_html(body), place)
        else:
            pages.add_plain(decode_plain(body), place)
    except OSError as error:
        return f"unreadable ({error.strerror or 'damaged compression'})"
    except TooComplexError:
        return TooComplexError.REASON
    return None
