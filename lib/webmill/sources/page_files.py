"""Make documents of files that are one page each: HTML, text, Markdown and PDF."""

import os
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa

from webmill import urls
from webmill.arrays import encode, flatten, lists
from webmill.html.errors import UnreadableError
from webmill.html.parser import Pages
from webmill.index.tables import DOCUMENTS, LINK
from webmill.sources.files import ContentError, Skip, is_remote, printable, read_head, reading
from webmill.sources.formats import PAGE_TYPES
from webmill.sources.tables import Piece
from webmill.table import STRING

# Without a base URL, links resolve as if the folder were the root of a file system.
FOLDER_ROOT = "file:///"
PATH_SAFE = "/!$&'()*+,;=:@[]"  # what a browser leaves unescaped in a path


def read_page_files(
    pieces: Iterable[Piece], max_bytes: int, skip: Skip
) -> Iterator[dict[str, Any]]:
    for piece in pieces:
        try:
            with reading(path := os.fsdecode(piece.path)):
                block = read_head(path, max_bytes + 1) if piece.size <= max_bytes else None
        except ContentError as error:
            skip(printable(path), "unreadable file", str(error))
            continue
        if block is None or len(block) > max_bytes:
            skip(printable(path), "larger than read.max_bytes", "")
        else:
            yield {"piece": piece, "block": block}


def files_as_documents(
    files: list[dict[str, Any]], prefix: str, base_url: str | None, skip: Skip
) -> pa.Table:
    root = urls.normalise(f"{base_url.rstrip('/')}/") if base_url else None
    pages, ids, addresses, origins = Pages(), [], [], []
    for file in files:
        piece, path = file["piece"], os.fsdecode(file["piece"].path)
        place = (root or FOLDER_ROOT) + quote(piece.name, safe=PATH_SAFE)
        try:
            pages.add(file["block"], PAGE_TYPES[piece.format], place)
        except UnreadableError as error:
            skip(printable(path), str(error), "")
            continue
        ids.append(prefix + piece.name)
        origins.append(piece.origin)
        addresses.append(
            place if root else path if is_remote(path) else f"file://{quote(piece.path)}"
        )
    parsed = with_ids(pages.table(), prefix)
    columns = {name: parsed[name] for name in parsed.column_names}
    return DOCUMENTS.conform(columns | {"id": ids, "url": addresses, "origin": origins})


def with_ids(parsed: pa.Table, prefix: str) -> pa.Table:
    """Rewrite the links and canonicals that lie below FOLDER_ROOT as the ids of those files."""
    flat, offsets = flatten(parsed["links"])
    codes, targets = encode(flat.field("target"))
    ids = pa.array([_as_id(target, prefix) for target in targets.to_pylist()], STRING)
    rewritten = pa.StructArray.from_arrays(
        [ids.take(codes), flat.field("anchor")], fields=list(LINK)
    )
    named = [name and _as_id(name, prefix) for name in parsed["canonical"].to_pylist()]
    others = parsed.drop_columns(["links", "canonical"])
    linked = others.append_column("links", lists(offsets, rewritten))
    return linked.append_column("canonical", pa.array(named, STRING))


def _as_id(target: str, prefix: str) -> str:
    if not target.startswith(FOLDER_ROOT):
        return target
    name = unquote(target.partition("?")[0].removeprefix(FOLDER_ROOT))
    return prefix + (f"{name}index.html" if name.endswith("/") or not name else name)
