"""Mine a query log of 10 million lines, against the time that DuckDB needs to read and sort it."""

import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

import webmill
from benchmarks import corpus
from benchmarks.measure import command, race, webmill_run
from benchmarks.report import Row, check, versioned

LINES, USERS, TOPICS = 10_000_000, 600_000, 1_000_000
DAYS = 90
# Like AOL's log of 2006: about three searches a session, and most queries typed by one user.
SEARCHES_IN_SESSION, WORDINGS = 3, 8

WRITE_TSV = "copy (select who as user, time, query from log) to '{path}' (delimiter '\t', header)"
WRITE_ACCESS_LOG = """copy (select
    who || ' - - [' || strftime(time, '%d/%b/%Y:%H:%M:%S') || ' +0000] "GET /search?q='
    || replace(query, ' ', '+') || ' HTTP/1.1" 200 5120 "-" "Mozilla/5.0 (X11; Linux x86_64)"'
from log) to '{path}' (header false, quote '')"""
SORT_TSV = "select * from read_csv('{path}') order by user, time"
SORT_ACCESS_LOG = """select
    column0 as user, strptime(column3, '[%d/%b/%Y:%H:%M:%S') as time, column5
from read_csv('{path}', delim=' ', quote='"', header=false) order by user, time"""
FORMATS = {"TSV": (WRITE_TSV, SORT_TSV), "access": (WRITE_ACCESS_LOG, SORT_ACCESS_LOG)}


def compare(repeats: int) -> Iterator[Row]:
    """Both sides are whole commands. Ours also builds a store of one page."""
    for kind, (write, sort) in FORMATS.items():
        with corpus.scratch() as folder:
            path, page = folder / "searches.log", folder / "page.txt"
            page.write_text("A store needs a page.")
            common = write_log(write, path)
            table = f"create table sorted as {sort.format(path=path)}"
            theirs = command(folder, sys.executable, "-c", f"import duckdb; duckdb.sql({table!r})")
            ours = webmill_run(folder, page, "--only", "logs", "--set", f"logs.files={path}")
            timings = race({"DuckDB": theirs, "webmill": ours}, repeats)
            tables = webmill.open(timings["webmill"].result).tables
            check(
                0.99 * common <= tables["queries"] <= common and tables["related_queries"] > 0,
                f"{tables['queries']:,} queries of the {common:,} that 3 users or robots typed; "
                f"{tables['related_queries']:,} rules",
            )
        work, peer = f"mine {LINES:,} lines of {kind} log", f"{versioned('DuckDB')}, read and sort"
        yield Row(work, peer, timings["DuckDB"].seconds, timings["webmill"].seconds, at_most=2)


def write_log(statement: str, path: Path, lines: int = LINES) -> int:
    """Write searches in the order of time. Return how many queries 3 users typed."""
    random = np.random.default_rng(0)
    session = np.cumsum(random.random(lines) < 1 / SEARCHES_IN_SESSION)
    count = session[-1] + 1
    topic = (TOPICS ** random.random(count) ** 0.5).astype(np.int64)[session]
    query = topic * WORDINGS + random.integers(WORDINGS, size=lines)
    time = random.integers(DAYS * 86_400, size=count)[session] + random.integers(500, size=lines)
    user = random.integers(USERS, size=count)[session]
    database = duckdb.connect()
    database.register("drawn", pa.table({"who": user, "second": time, "number": query}))
    database.sql("""create view log as select
        concat_ws('.', 10, who // 65536, who // 256 % 256, who % 256) as who,
        timestamp '2026-03-01' + to_seconds(second) as time,
        'topic' || number // 8 || ' ' || left(md5(number::text), 3 + number % 8) as query
    from drawn order by second""")
    database.sql(statement.format(path=path))
    common = "select number from drawn group by number having count(distinct who) >= 3"
    return len(database.sql(common))
