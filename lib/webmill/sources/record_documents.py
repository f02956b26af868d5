"""Make documents of records: id or url, text or html, and whatever else they have."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from math import isnan
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import join
from webmill.html.decode import decode_plain
from webmill.html.errors import UnreadableError
from webmill.html.parser import Pages
from webmill.index.attributes import attribute
from webmill.index.tables import DOCUMENTS
from webmill.sources.columns import Roles
from webmill.sources.files import Skip
from webmill.sources.json_lines import parse_json
from webmill.sources.page_files import FOLDER_ROOT, with_ids
from webmill.sources.records import Batch, Rows

PLAIN_ROLES = {"id", "title", "text"}
MARKUP = ("blocks", "boxes", "published", "canonical")


def is_plain(batch: Batch, roles: Roles) -> bool:
    """Whether columns can become documents as they are, with no look at each record."""
    if not isinstance(batch, pa.Table):
        return False
    found = roles.among(batch.column_names)
    return (
        set(found) <= PLAIN_ROLES
        and sorted(found.values()) == sorted([name] for name in batch.column_names)
        and all(_is_text(batch, name, role) for role, [name] in found.items())
    )


def records_as_documents(
    batch: Batch, roles: Roles, path: str, prefix: str, skip: Skip
) -> pa.Table:
    if isinstance(batch, list):
        return _from_dictionaries(batch, roles, path, prefix, skip)
    if is_plain(batch, roles):
        found = roles.among(batch.column_names)
        documents = DOCUMENTS.conform({role: batch[name] for role, [name] in found.items()})
        ids, titles = (pc.utf8_trim_whitespace(documents[name]) for name in ("id", "title"))
        documents = documents.set_column(documents.column_names.index("title"), "title", titles)
        if (
            not ids.null_count
            and not pc.any(pc.match_substring_regex(ids, "^($|(?i:https?)://)")).as_py()
        ):
            return documents.set_column(0, "id", join(prefix, ids) if prefix else ids)
    return _from_dictionaries(as_dictionaries(batch), roles, path, prefix, skip)


def as_dictionaries(table: pa.Table) -> Rows:
    for place, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):  # Python's times have no nanoseconds
            column = table[place].cast(pa.timestamp("us", "UTC"), safe=False)
            table = table.set_column(place, field.name, column)
    return list(table.to_pylist(maps_as_pydicts="lossy"))


def _is_text(batch: pa.Table, name: str, role: str) -> bool:
    kind = batch.schema.field(name).type
    return kind in (pa.string(), pa.large_string()) or (role == "id" and pa.types.is_integer(kind))


def _from_dictionaries(records: Rows, roles: Roles, path: str, prefix: str, skip: Skip) -> pa.Table:
    @cache
    def layout(names: Collection[str]) -> tuple[dict[str, list[str]], list[str]]:
        found = roles.among(names)
        used = {name for columns in found.values() for name in columns}
        return found, [name for name in names if name and name not in used]

    pages, own = Pages(), []
    html_rows: list[int | None] = []
    parsed_count = 0
    for record in records:
        found, further = layout(tuple(record))
        fields = {role: _value(record, columns) for role, columns in found.items()}
        try:
            if not (document := _document(fields, prefix)):
                if any(_text(value).strip() for value in record.values()):  # not just an empty row
                    skip(path, "record without id or url", str(record)[:200])
                continue
            document["attributes"] = [
                attribute(name, record[name]) for name in further if record[name] is not None
            ]
            if is_html := bool(fields.get("html")) and not document["text"]:
                _add_html(pages, fields["html"], document, prefix)
        except (UnreadableError, RecursionError) as error:
            reason = "nested too deeply" if isinstance(error, RecursionError) else str(error)
            skip(path, reason, str(fields.get("id") or fields.get("url"))[:200])
            continue
        own.append(document)
        html_rows.append(parsed_count if is_html else None)
        parsed_count += is_html
    given = pa.Table.from_pylist(own, DOCUMENTS.schema)
    if not parsed_count:
        return given
    parsed = with_ids(pages.table(), prefix).take(pa.array(html_rows, pa.int64()))
    columns = {name: given[name] for name in given.column_names}
    filled = ("title", "text", "language", "links")
    columns |= {name: pc.coalesce(given[name], parsed[name]) for name in filled}
    return DOCUMENTS.conform(columns | {name: parsed[name] for name in MARKUP})


def _document(fields: dict[str, Any], prefix: str) -> dict[str, Any] | None:
    url = _text(fields.get("url")).strip()
    url = urls.normalise(url) or url if urls.is_web(url) else url
    if not (name := _text(fields.get("id")).strip() or url):
        return None
    return {
        "id": name if urls.is_web(name) else prefix + name,
        "url": url or (urls.normalise(name) if urls.is_web(name) else None),
        "links": _links(fields.get("links"), prefix),
        "text": _text(fields.get("text")) or None,
    } | {role: _text(fields.get(role)).strip() or None for role in ("title", "language")}


def _add_html(pages: Pages, html: Any, document: dict[str, Any], prefix: str) -> None:
    url = document["url"] or ""
    base = url if urls.is_web(url) else FOLDER_ROOT + quote(document["id"].removeprefix(prefix))
    if isinstance(html, bytes):
        pages.add(html, "text/html", base)
    else:
        pages.add_html(_text(html), base)


def _value(record: dict[str, Any], columns: list[str]) -> Any:
    """Several columns in one role are joined as lines."""
    if len(columns) == 1:
        return record[columns[0]]
    return [record[name] for name in columns if record[name] is not None]


def _links(written: Any, prefix: str) -> list[dict[str, str]] | None:
    """A list of ids or URLs. In a cell it is written as JSON, or with spaces between them."""
    if isinstance(written, str) and written.startswith("["):
        with suppress(ValueError, RecursionError):
            written = parse_json(written.encode())
    if written is None:
        return None
    targets = map(_text, written) if isinstance(written, list) else _text(written).split()
    names = filter(None, dict.fromkeys(target.strip() for target in targets))
    return [{"target": _target(name, prefix), "anchor": ""} for name in names]


def _target(name: str, prefix: str) -> str:
    return urls.normalise(name) or name if urls.is_web(name) else prefix + name


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return decode_plain(value)
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():  # a column of ids that once held a gap
        return str(int(value))
    is_missing = value is None or (isinstance(value, float) and isnan(value))  # as pandas has it
    return "" if is_missing else str(value)
