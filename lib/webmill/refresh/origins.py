"""Know each document by where it came from, so that an unchanged one need not be parsed again.

An origin names a piece of input together with its state: a URL and the hash of its body, or a file
with its size and time. Origins sort in the order of reading, and the last one wins an id.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from webmill.arrays import Column, buffers, flatten, hash_strings, numbers, whole
from webmill.index.tables import DOCUMENTS, ORIGINS
from webmill.kernel import Array
from webmill.table import STRING

PAGE_BYTES, LINK_BYTES = 256, 64


def stamp(
    documents: pa.Table, source: Column | str = "", origin: Column | str | None = None
) -> pa.Table:
    """Give freshly parsed documents their source, origin, size and digest."""
    documents = DOCUMENTS.conform(documents)
    data, offsets = buffers(documents["text"].fill_null(""))
    view = data.data
    texts = [xxh3_64_intdigest(view[start:end]) for start, end in pairwise(offsets.tolist())]
    digests = np.array(texts, np.uint64) ^ hash_strings(documents["title"].fill_null(""))
    sizes = np.diff(offsets) + _weights(documents)
    stamps: dict[str, Column] = {"size": sizes, "digest": digests.view(np.int64)}
    for name, value in {"source": source, "origin": origin}.items():
        is_one = value is None or isinstance(value, str)
        stamps[name] = pa.repeat(pa.scalar(value, STRING), len(documents)) if is_one else value
    return DOCUMENTS.conform({name: documents[name] for name in documents.column_names} | stamps)


def _weights(documents: pa.Table) -> Array:
    """The bytes of each document besides its text."""
    links = numbers(pc.list_value_length(documents["links"]).fill_null(0))
    titles = numbers(pc.binary_length(documents["title"]).fill_null(0))
    attributes, offsets = flatten(documents["attributes"])
    values = np.diff(buffers(attributes.field("value"))[1][offsets])
    return np.asarray(PAGE_BYTES + LINK_BYTES * links + titles + values)


def as_unchanged(origins: pa.Table) -> pa.Table:
    """Rows of `origins` as documents, whose content the pages job takes from the last snapshot."""
    return DOCUMENTS.conform(origins.append_column("text", pa.nulls(len(origins))))


def is_unchanged(documents: pa.Table) -> Array:
    return numbers(documents["is_stored"].is_valid())


def reusable(origins: pa.Table) -> pa.Table:
    """The rows of those origins whose documents were all stored. The others must be read again."""
    shadowed = origins.filter(~pc.field("is_stored"))["origin"]
    return origins.filter(pc.field("origin").is_valid() & ~pc.field("origin").isin(whole(shadowed)))


def as_origins(documents: pa.Table, is_stored: Array) -> pa.Table:
    return ORIGINS.conform(
        documents.drop_columns("is_stored").append_column("is_stored", [is_stored])
    )


def matches(addresses: Column, patterns: Sequence[str]) -> Array:
    """Which addresses equal one of the patterns, in which * stands for any text."""
    if not patterns:
        return np.zeros(len(addresses), bool)
    quoted = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    found = pc.match_substring_regex(addresses, f"(?s)^({'|'.join(quoted)})$")
    return numbers(found.fill_null(False))


def without_forgotten(documents: pa.Table, patterns: Sequence[str]) -> pa.Table:
    forgotten = matches(documents["id"], patterns) | matches(documents["url"], patterns)
    return documents.filter(~forgotten) if forgotten.any() else documents
