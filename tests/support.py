"""What tests in several folders use."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import webmill
from webmill.kernel_cache import NOTICE

ROOT = Path(__file__).parents[1]
SHARED_DATA = Path(os.environ.get("WEBMILL_TEST_DATA", ROOT.parent / "shared" / "data"))


def shared(name):
    """A path in the public test data, which is kept outside the project."""
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"needs {name} in ../shared/data, or in the folder WEBMILL_TEST_DATA")
    return SHARED_DATA / name


def cli(*arguments, **options):
    command = [sys.executable, "-m", "webmill", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    done.stderr = done.stderr.replace(f"{NOTICE}\n", "")  # whichever test comes first compiles
    return done


def write_jsonl(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def build(sources, store, **options):
    """Run, and open the result."""
    webmill.run(sources, store, **options)
    return webmill.open(store)


def found(collection, query):
    """The ids of all the hits, in the order of the ids."""
    return sorted(hit.id for hit in collection.search(query, k=1000))


def assert_same_collection(ours, fresh, queries):
    """Every derived table, row for row, and the hits of some queries."""
    assert ours.tables.keys() == fresh.tables.keys()
    of_the_run = {"changes", "origins", "skipped", "urls", "responses"}
    for name in ours.tables.keys() - of_the_run:
        assert ours.table(name).to_pylist() == fresh.table(name).to_pylist(), name
    for query in queries:
        assert list(ours.search(query)) == list(fresh.search(query))
