from datetime import UTC, datetime

import pyarrow as pa

from webmill.index.attributes import as_columns, attribute, column_kinds, kinds_in
from webmill.index.tables import DOCUMENTS

NOON = datetime(2020, 1, 2, 12, tzinfo=UTC)


def test_each_column_gets_the_one_type_that_holds_all_its_values():
    records = [
        {"year": 1900, "price": 2, "code": 7, "seen": NOON},
        {},
        {"code": "x", "price": 2.5, "open": True, "language": ["a"]},
    ]
    written = [[[attribute(*pair) for pair in record.items()]] for record in records]
    attributes = pa.chunked_array([*written, [None]], DOCUMENTS.columns["attributes"])
    columns = as_columns(attributes, column_kinds(kinds_in(attributes)))
    assert pa.table(columns).to_pydict() == {
        "code": ["7", None, "x", None],
        "open": [None, None, True, None],
        "price": [2.0, None, 2.5, None],
        "record_language": [None, None, '["a"]', None],
        "seen": [NOON, None, None, None],
        "year": [1900, None, None, None],
    }
