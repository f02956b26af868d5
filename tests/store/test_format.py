"""A store that was written earlier, and checked in, opens whole and is as the manual says."""

import json
import re

import pyarrow.parquet as pq

import webmill
from tests.store.estate import files_of
from tests.support import ROOT
from webmill import history, verify

STORE = ROOT / "tests/data/store-v1"
MANIFEST = json.loads((STORE / "snapshots/000001.json").read_text())


def test_it_opens_whole_and_is_not_written_to():
    before, collection = files_of(STORE), webmill.open(STORE)
    assert verify(STORE).damage == []
    assert {name: len(collection.table(name)) for name in MANIFEST["tables"]} == collection.tables
    assert history(STORE)[0].pages == 19
    assert collection.search("pain de campagne")[0].url.endswith("/pain-de-campagne.html")
    assert round(collection.sql("select sum(pagerank) from ranks")[0][0].as_py(), 6) == 1
    assert files_of(STORE) == before


def test_it_is_small_and_names_no_path():
    contents = files_of(STORE).values()
    assert sum(map(len, contents)) < 200_000
    assert '"/' not in json.dumps(MANIFEST)


def rows_in(page):
    """The lines of its tables, by each name in their first cells."""
    lines = (line for line in page.read_text().splitlines() if line.startswith("| `"))
    return {name: line for line in lines for name in line.split("|")[1].split("`")[1::2]}


def test_the_manual_names_every_key_table_and_column():
    rows = rows_in(ROOT / "docs/store.md")
    assert set(MANIFEST) | set(MANIFEST["tables"]) <= set(rows)
    for table, parts in MANIFEST["tables"].items():
        elsewhere = re.fullmatch(r"\|[^|]+\| \[[^]]+]\((\S+)\) \|", rows[table])
        text = (ROOT / "docs" / elsewhere[1]).read_text() if elsewhere else rows[table]
        columns = pq.read_schema(STORE / parts[0]["name"]).names
        assert [name for name in columns if f"`{name}`" not in text] == [], table
