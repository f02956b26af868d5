"""Make documents of records: id or url, text or html, and whatever else they have."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import join
from webmill.html.decode import decode_html, decode_plain
from webmill.html.parser import Pages, TooComplexError
from webmill.index.attributes import attribute
from webmill.index.tables import DOCUMENTS
from webmill.sources.listing import Skip
from webmill.sources.page_files import FOLDER_ROOT, links_to_ids
from webmill.sources.records import Batch

WANTED = (("id", "url"), ("text", "html"))
KNOWN = {"id", "url", "text", "html", "title", "language", "links"}


def as_documents(batch: Batch, path: str, prefix: str, skip: Skip) -> pa.Table:
    if isinstance(batch, list):
        return _from_dictionaries(batch, path, prefix, skip)
    if not _is_plain(batch):
        return _from_dictionaries(batch.to_pylist(maps_as_pydicts="lossy"), path, prefix, skip)
    # The common large corpus needs no look at each record.
    documents = DOCUMENTS.conform(batch)
    ids = pc.utf8_trim_whitespace(documents["id"])
    return documents.set_column(0, "id", join(prefix, ids) if prefix else ids)


def _is_plain(batch: pa.Table) -> bool:
    return (
        {"id", "text"} <= set(batch.column_names) <= {"id", "text", "title"}
        and all(column.type in (pa.string(), pa.large_string()) for column in batch.columns)
        and not batch["id"].null_count
        and not pc.any(pc.match_substring_regex(batch["id"], r"(?i)^\s*($|https?://)")).as_py()
    )


def _from_dictionaries(
    records: list[dict[str, Any]], path: str, prefix: str, skip: Skip
) -> pa.Table:
    pages, own = Pages(), []
    for record in records:
        url = _text(record.get("url")).strip()
        url = urls.normalise(url) or url if urls.is_web(url) else url
        if not (name := _text(record.get("id")).strip() or url):
            if any(_text(value).strip() for value in record.values()):  # not just an empty row
                skip(path, "record without id or url", _text(record)[:200])
            continue
        try:
            _add_content(pages, record, url if urls.is_web(url) else FOLDER_ROOT + quote(name))
        except TooComplexError:
            skip(f"{path}: {name}", TooComplexError.REASON, "")
            continue
        further = [(key, value) for key, value in record.items() if key not in KNOWN]
        own.append(
            {
                "id": _prefixed(name, prefix),
                "url": url or None,
                "title": _text(record.get("title")) or None,
                "language": _text(record.get("language")) or None,
                "links": _links(record.get("links"), prefix),
                "attributes": [
                    attribute(key, value) for key, value in further if value is not None
                ],
            }
        )
    given, parsed = pa.Table.from_pylist(own, DOCUMENTS.schema), pages.table()
    columns = {name: given[name] for name in given.column_names}
    columns |= {name: pc.coalesce(given[name], parsed[name]) for name in ("title", "language")}
    columns["links"] = pc.coalesce(given["links"], links_to_ids(parsed["links"], prefix))
    return DOCUMENTS.conform(columns | {"text": parsed["text"], "blocks": parsed["blocks"]})


def _add_content(pages: Pages, record: dict[str, Any], base: str) -> None:
    if (html := record.get("html")) and not record.get("text"):
        pages.add_html(decode_html(html) if isinstance(html, bytes) else _text(html), base)
    else:
        pages.add_plain(_text(record.get("text")), base)


def _links(written: Any, prefix: str) -> list[dict[str, str]] | None:
    """A list of ids or URLs. In a cell it is written as JSON, or with spaces between them."""
    if isinstance(written, str):
        with suppress(ValueError, RecursionError):
            written = json.loads(written) if written.startswith("[") else written
    if written is None:
        return None
    targets = map(_text, written) if isinstance(written, list) else _text(written).split()
    return [{"target": _target(target, prefix), "anchor": ""} for target in dict.fromkeys(targets)]


def _target(name: str, prefix: str) -> str:
    return urls.normalise(name) or name if urls.is_web(name) else prefix + name


def _prefixed(name: str, prefix: str) -> str:
    return name if urls.is_web(name) else prefix + name


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return decode_plain(value)
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():  # a column of ids that once held a gap
        return str(int(value))
    return "" if value is None else str(value)
