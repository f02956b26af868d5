"""The commands as a user meets them: output, errors and exit status."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import duckdb
import pytest
from typer.testing import CliRunner

from tests.support import ROOT, cli, write_jsonl
from webmill import UsageError
from webmill.cli.main import build_app


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def in_this_process(*arguments):
    return CliRunner().invoke(build_app(), [*map(str, arguments)], catch_exceptions=False)


def files_of(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    records = [
        {"id": "a", "title": "\x1b[31mred\x07", "text": "amber\u202e"},
        {"id": "b", "text": "cobalt"},
    ]
    source = write_jsonl(folder / "records.jsonl", records)
    reports = json_lines(cli("run", source, "-s", folder / "store", "--json"))
    assert {report["job"]: report["tables"] for report in reports}["pagerank"] == {"ranks": 2}
    return folder / "store"


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "webmill", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "search" in result.stdout
    assert not [name for name in ("pyarrow", "numpy", "pydantic") if name in result.stderr]


def test_sql_prints_json_s_own_types(store):
    query = "select id, main_text, sum(2) two, 'nan'::real odd from pages group by all order by 1"
    row = json_lines(cli("sql", query, "-s", store, "--json"))[1]
    assert row == {"id": "b", "main_text": "cobalt", "two": 2, "odd": None}


def test_sql_lists_the_tables_and_prints_times_that_python_cannot_hold(store):
    assert "\nranks\n" in in_this_process("sql", "show tables", "-s", store).stdout
    query = "select unnest(['infinity', null])::timestamp as at, [true] as flags"
    lines = in_this_process("sql", query, "-s", store).stdout.splitlines()
    assert (len(lines), lines[2]) == (3, "\t[true]")


def test_no_column_is_lost_in_json(store):
    with pytest.raises(UsageError, match="two columns called id"):
        in_this_process("sql", "select id, id from pages", "-s", store, "--json")


def test_a_job_never_writes_into_a_store(store, in_process):
    before, links = files_of(store), f"links={store}/current/links"
    with pytest.raises(UsageError, match="is in the store"):
        in_this_process("job", "pagerank", "--in", links, "--out", store / "current")
    assert files_of(store) == before


@pytest.mark.parametrize(
    "command", [["search", "amber"], ["sql", "from pages"], ["sql", "from pages", "--json"]]
)
def test_control_characters_never_reach_the_terminal(store, command):
    printed = cli(*command, "-s", store).stdout
    assert "red" in printed
    assert not set(printed) & set("\x1b\x07\u202e")


def test_other_tools_read_the_current_tables(store):
    assert duckdb.sql(f"select id from '{store}/current/pages/*.parquet'").fetchall() == [
        ("a",),
        ("b",),
    ]


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        (["run", "missing-folder"], 1, "missing-folder"),
        (["run", "--set", "crawl.dealy=0"], 2, "crawl.delay"),
        (["run", "--set", "delay"], 2, "KEY=VALUE"),
        (["run", "--only", "indx"], 2, "index"),
        (["run", "--runner", "hadoop"], 2, "mrjob"),
        (["run", "-c", "missing.toml"], 2, "missing.toml"),
        (["sql", "from pagse"], 1, "pages"),
        (["sql", "selec 1"], 1, "syntax error"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(store, command, status, cause):
    before = files_of(store)
    result = cli(*command, "-s", store)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (status, "")
    assert line.startswith("error: ")
    assert cause in line
    assert files_of(store) == before


def test_a_failed_first_run_leaves_no_store(tmp_path):
    (tmp_path / "empty").mkdir()
    result = cli("run", tmp_path / "empty", "-s", tmp_path / "store")
    assert (result.returncode, "no pages" in result.stderr) == (1, True)
    assert not (tmp_path / "store").exists()


def test_a_terminal_shows_bars_and_then_a_summary(tmp_path):
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "webmill",
        "run",
        ROOT / "sample_data",
        "-s",
        tmp_path / "store",
    ]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how a terminal says that the other side has closed
            while piece := os.read(ours, 1 << 16):
                shown += piece
    assert process.returncode == 0
    assert "━" in shown.decode()
    assert "skipped" in shown.decode().rpartition("━")[2]
