"""Rows reach their partition in the order of reading, as references or as copies."""

from textwrap import dedent

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import webmill
from webmill.engine.shuffle import place
from webmill.engine.task import LEAST_REFERENCED_BYTES

JOB_FILE = """
    import pyarrow as pa
    from webmill.engine import Job, Step, Table

    ROWS, FEW, MANY = (Table(name, {"n": pa.int64()}) for name in ("rows", "few", "many"))
    JOB = Job(
        Step("few", ROWS, [FEW], key="n", partitions=2, reduce=lambda rows, task: rows),
        Step("many", ROWS, [MANY], key="n", partitions=9, reduce=lambda rows, task: rows),
        writes=[FEW, MANY],
    )
"""


def test_large_and_small_chunks_arrive_in_order(tmp_path):
    (tmp_path / "spread.py").write_text(dedent(JOB_FILE))
    values = np.random.default_rng(0).permutation(4 * LEAST_REFERENCED_BYTES // 8)
    webmill.job(tmp_path / "spread.py", {"rows": pa.table({"n": values})}, tmp_path / "out")
    for table, partitions in [("few", 2), ("many", 9)]:
        expected = values[np.argsort(values % partitions, kind="stable")]
        assert np.array_equal(pq.read_table(tmp_path / "out" / table)["n"], expected)


def test_null_keys_meet_whatever_bytes_lie_under_them():
    _, offsets, data = pa.array(list("abcdefgh"), pa.large_string()).buffers()
    nulls = pa.Array.from_buffers(pa.large_string(), 8, [pa.py_buffer(b"\0"), offsets, data])
    assert len(set(place(nulls, 7, None))) == 1
