import json

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from webmill.tabular.records import json_lines

VALUES = [st.text(), st.integers(-(2**63), 2**63 - 1), st.booleans(), st.floats(-1e9, 1e9)]
ROWS = st.lists(st.tuples(*(st.none() | values for values in VALUES)), min_size=1)


@given(st.lists(st.text('%s"\\é'), min_size=4, max_size=4, unique=True), ROWS)
def test_json_lines_are_those_of_the_standard_library(names, rows):
    records = [dict(zip(names, row, strict=True)) for row in rows]
    wanted = [json.dumps(record, ensure_ascii=False) for record in records]
    assert json_lines(pa.RecordBatch.from_pylist(records)) == wanted
