"""What the tests of the runners share."""

import re
import shutil
import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import webmill
from tests.support import ROOT

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")

TEXTS = [f"Mill {'wheel ' * (number % 3)}stone{number % 5}" for number in range(40)]
WORD_COUNTS = {"mill": 40, "wheel": 39} | {f"stone{number}": 8 for number in range(5)}
SEVERAL_PARTITIONS = {"engine.partition_bytes": 400}  # of TEXTS


def manual_block(language):
    """The first example in this language in the manual's page on jobs."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/jobs.md").read_text(), re.S)[1]


def rows_of(folder):
    return pq.read_table(folder).to_pylist()


def count_words(job, folder, settings=(), **options):
    """Run the manual's job on two files, so that two map tasks shuffle to several partitions."""
    files = [folder / "first.parquet", folder / "second.parquet"]
    for file, texts in zip(files, (TEXTS[:25], TEXTS[25:]), strict=True):
        pq.write_table(pa.table({"text": texts}), file)
    settings = SEVERAL_PARTITIONS | dict(settings)
    report = webmill.job(job, {"pages": files}, folder / "out", settings=settings, **options)
    assert report.counters == {"words": sum(WORD_COUNTS.values())}
    assert len(list((folder / "out/word_counts").iterdir())) > 1
    return sorted((row["word"], row["count"]) for row in rows_of(folder / "out/word_counts"))


def write_job(folder, body):
    """A job of one task, which runs this code and returns its variable `said`."""
    (folder / "probe.py").write_text(
        "import os, sys, time\n"
        "from webmill import WebmillError\n"
        "from webmill.engine import STRING, Job, Step, Table\n"
        "def probe(rows, task):\n"
        f"{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
        "    return {'said': [str(said)]}\n"
        "GIVEN, SAID = Table('given', {'text': STRING}), Table('said', {'said': STRING})\n"
        "JOB = Job(Step('probe', GIVEN, [SAID], map=probe))\n"
    )
    return folder / "probe.py"


def probe(folder, body, **options):
    given = {"given": pa.table({"text": ["x"]})}
    webmill.job(write_job(folder, body), given, folder / "out", **options)
    return rows_of(folder / "out/said")[0]["said"]


def assert_equal_stores(store, expected):
    names = sorted(table.name for table in (expected / "current").iterdir())
    assert sorted(table.name for table in (store / "current").iterdir()) == names
    for name in names:
        (rows, reals), (expected_rows, expected_reals) = (
            comparable(pq.read_table(one / "current" / name)) for one in (store, expected)
        )
        assert rows == expected_rows, name
        assert reals == pytest.approx(expected_reals, rel=0, abs=1e-9), name


def comparable(table):
    """The rows in one order and without times, and apart from them their real numbers."""
    reals = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    times = [field.name for field in table.schema if pa.types.is_timestamp(field.type)]
    times += {"headers", "round"} & set(table.column_names)  # a Date; a matter of deadlines
    exact = map(repr, table.drop_columns(reals + times).to_pylist())
    rows = sorted(zip(exact, table.select(reals).to_pylist(), strict=True), key=lambda row: row[0])
    return [row for row, _ in rows], [value for _, row in rows for value in row.values()]
