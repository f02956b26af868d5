"""Steps that read query logs and split them into sessions.

Users are hashed as they are read. The hashes cross one shuffle, which is never in the store, and
what the reducers write names no user.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, hash_strings, lists, numbers, offsets_of, whole
from webmill.engine import STRING, Step, Table, Task
from webmill.errors import WebmillError
from webmill.logs.sessions import split_sessions
from webmill.logs.settings import LogSettings
from webmill.logs.tables import SEARCHES
from webmill.logs.times import seconds_of
from webmill.logs.wording import normalised
from webmill.sources.query_logs import Stretch, header_of, read_searches

STRETCHES = Table(
    "stretches", {"path": STRING, "start": pa.int64(), "end": pa.int64()}, scratch=True
)
HASHED = Table("hashed", dict.fromkeys(["user", "time", "query"], pa.int64()), scratch=True)
WORDINGS = Table("wordings", {"query": pa.int64(), "text": STRING}, scratch=True)
USES = Table("uses", dict.fromkeys(["query", "users", "sessions"], pa.int64()), scratch=True)
SESSIONS = Table("sessions", {"queries": pa.large_list(pa.int64())}, scratch=True)

BROKEN = "skipped/line without a user, a time or a query"
MAX_SEARCHES_IN_TASK = 25_000_000  # 24 bytes each, held three times on their way to the shuffle


def read_logs(stretches: pa.Table, task: Task) -> pa.Table:
    settings, tables = task.settings(LogSettings), [HASHED.empty()]
    for stretch in (Stretch(**row) for row in stretches.to_pylist()):
        header = header_of(stretch.path, settings)
        for searches in read_searches(stretch, header, settings):
            tables.append(hashed(searches, task))
            if sum(map(len, tables)) > MAX_SEARCHES_IN_TASK:
                raise WebmillError(
                    f"{stretch.path} has over {MAX_SEARCHES_IN_TASK:,} searches and cannot be cut: "
                    "unpack it, or split it"
                )
    return pa.concat_tables(tables)


def hashed(searches: pa.Table, task: Task) -> pa.Table:
    users = pc.ascii_trim(searches["user"].fill_null(""), ' "')
    seconds = seconds_of(whole(searches["time"]), task.settings(LogSettings).time_format)
    codes, typed = encode(searches["query"].fill_null(""))
    texts = normalised(typed)
    queries = hash_strings(texts).view(np.int64)
    task.emit(WORDINGS, pa.table({"query": queries, "text": texts}).drop_null())

    has_query = numbers(texts.is_valid())[codes]
    is_whole = ~np.isnan(seconds) & numbers(pc.not_equal(users, ""))
    kept = has_query & is_whole
    task.count("searches", kept.sum())
    if broken := int((has_query & ~is_whole).sum()) + searches["query"].null_count:
        task.count(BROKEN, broken)
    columns = (
        hash_strings(users).view(np.int64)[kept],
        seconds[kept].astype(np.int64),
        queries[codes[kept]],
    )
    return pa.table(list(columns), schema=HASHED.schema)


def write_sessions(searches: pa.Table, task: Task) -> pa.Table:
    found = split_sessions(searches, task.settings(LogSettings))
    sizes = np.diff(found.offsets)
    task.count("sessions", len(sizes))
    if found.robots:
        task.count("skipped/session of a robot", found.robots)
    members = found.members[np.repeat(sizes > 1, sizes)]
    task.emit(SESSIONS, {"queries": lists(offsets_of(sizes[sizes > 1]), members)})
    return pa.table([found.queries, found.users, found.sessions], schema=USES.schema)


READ = Step(
    "read",
    reads=STRETCHES,
    split_bytes=1,
    map=read_logs,
    shuffles=HASHED,
    key="user",
    reduce=write_sessions,
    writes=[USES, SESSIONS, WORDINGS],
)
GIVEN = replace(READ, name="given", reads=SEARCHES, map=hashed)
