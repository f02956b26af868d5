"""Make documents of records: id or url, text or html, and whatever else they have."""

from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import Column, flatten, join, numbers, whole
from webmill.html.errors import UnreadableError
from webmill.html.parser import Pages
from webmill.index.tables import DOCUMENTS, LINK
from webmill.kernel import Array
from webmill.sources.columns import Roles
from webmill.sources.files import Skip
from webmill.sources.page_files import FOLDER_ROOT, with_ids
from webmill.sources.record_fields import fields_of, text_columns
from webmill.sources.records import Batch
from webmill.table import STRING

OVERRIDDEN = ("title", "language", "links")
MARKUP = ("blocks", "boxes", "published", "canonical")


def is_plain(batch: Batch, roles: Roles) -> bool:
    """Whether columns become documents as they are, with no look at each record."""
    if not isinstance(batch, pa.Table):
        return False
    ready = text_columns(batch, roles)
    return ready.keys().isdisjoint(["url", "html"]) and len(ready) == batch.num_columns


def records_as_documents(
    batch: Batch, roles: Roles, path: str, prefix: str, skip: Skip
) -> pa.Table:
    fields = _with_names(fields_of(batch, roles, path, skip), path, skip)
    addresses = _normalised(_trimmed(fields["url"]))
    names = pc.coalesce(_trimmed(fields["id"]), addresses)
    id_as_url = pc.if_else(pc.and_(_is_web(names), addresses.is_null()), names, None)
    documents = DOCUMENTS.conform(
        {
            "id": _prefixed(names, prefix),
            "url": pc.coalesce(addresses, _normalised(id_as_url)),
            "title": _trimmed(fields["title"]),
            "language": _trimmed(fields["language"]),
            "text": fields["text"],
            "links": _links(fields["links"], prefix),
            "attributes": fields["attributes"],
        }
    )
    has_html = _sizes(fields["html"]) + _sizes(fields["body"]) > 0
    rows = np.flatnonzero(has_html & (_sizes(fields["text"]) == 0))
    return _with_html(documents, fields, rows, path, prefix, skip) if len(rows) else documents


def _with_names(fields: pa.Table, path: str, skip: Skip) -> pa.Table:
    """The records that have an id or a URL. An empty row is left out in silence."""
    is_named = pc.coalesce(_trimmed(fields["id"]), _trimmed(fields["url"])).is_valid()
    for record in fields.filter(pc.invert(is_named)).to_pylist():
        if given := {role: cell for role, cell in record.items() if cell and str(cell).strip()}:
            skip(path, "record without id or url", str(given)[:200])
    return fields if pc.all(is_named).as_py() else fields.filter(is_named)


def _with_html(
    documents: pa.Table, fields: pa.Table, rows: Array, path: str, prefix: str, skip: Skip
) -> pa.Table:
    """Parse the HTML of some rows. What a record itself says comes first."""
    pages, is_kept, is_parsed = Pages(), np.ones(len(fields), bool), np.zeros(len(fields), bool)
    columns = documents["id"], documents["url"].fill_null(""), fields["html"], fields["body"]
    cells = (column.take(rows).to_pylist() for column in columns)
    for row, name, url, html, body in zip(rows, *cells, strict=True):
        base = url if urls.is_web(url) else FOLDER_ROOT + quote(name.removeprefix(prefix))
        try:
            if body:
                pages.add(body, "text/html", base)
            else:
                pages.add_html(html, base)
            is_parsed[row] = True
        except UnreadableError as error:
            skip(path, str(error), name[:200])
            is_kept[row] = False
    places = pa.array(np.cumsum(is_parsed) - 1, mask=~is_parsed)
    parsed = with_ids(pages.table(), prefix).take(places)
    merged = {name: documents[name] for name in documents.column_names}
    merged |= {name: pc.coalesce(documents[name], parsed[name]) for name in OVERRIDDEN}
    merged |= {name: parsed[name] for name in MARKUP}
    merged["text"] = pc.coalesce(parsed["text"], documents["text"])
    return DOCUMENTS.conform(merged).filter(is_kept)


def _links(written: Column, prefix: str) -> pa.Array:
    names, offsets = flatten(written)
    columns = [whole(_prefixed(_normalised(names), prefix)), pa.repeat("", len(names)).cast(STRING)]
    links = pa.StructArray.from_arrays(columns, fields=list(LINK))
    return pa.LargeListArray.from_arrays(offsets, links, mask=whole(written).is_null())


def _normalised(names: Column) -> Column:
    """With one spelling for each URL. Any other name stays as it is."""
    addresses = whole(pc.unique(names.filter(_is_web(names))))
    normal = pa.array(map(urls.normalise, addresses.to_pylist()), STRING)
    return pc.coalesce(normal.take(pc.index_in(names, addresses)), names)


def _prefixed(names: Column, prefix: str) -> Column:
    return pc.if_else(_is_web(names), names, join(prefix, names)) if prefix else names


def _is_web(names: Column) -> Column:
    return pc.match_substring_regex(names, "(?i)^https?://")


def _trimmed(cells: Column) -> Column:
    """Null where nothing is left."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def _sizes(cells: Column) -> Array:
    return numbers(pc.binary_length(cells).fill_null(0))
