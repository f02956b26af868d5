"""Steps that find the queries of enough users, and the rules between them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, numbers, sort_order, sums_by, whole
from webmill.engine import Step, Table, Task
from webmill.logs.sessions import count_pairs
from webmill.logs.settings import LogSettings
from webmill.logs.tables import LOG_STATE, QUERIES, RELATED_QUERIES

from .sessions import SESSIONS, USES, WORDINGS

COMMON = Table("common", USES.columns, scratch=True)
PAIRS = Table("pairs", {"pair": pa.int64(), "sessions": pa.int64()}, scratch=True)
"""A pair is two rows of `common`."""


def keep_common(uses: pa.Table, task: Task) -> pa.Table:
    """A user is in one partition, so the partitions' counts of users add up."""
    return sums_by(uses, "query").filter(pc.field("users") >= task.settings(LogSettings).min_users)


def keep_wordings(wordings: pa.Table, task: Task) -> pa.Table:
    return wordings.filter(pc.is_in(wordings["query"], whole(task.read(COMMON)["query"])))


def pair_up(sessions: pa.Table, task: Task) -> pa.Table:
    queries, offsets = flatten(sessions["queries"])
    rows = pc.index_in(queries, whole(task.read(COMMON)["query"])).fill_null(-1)
    return pa.table(list(count_pairs(numbers(rows), offsets)), schema=PAIRS.schema)


def keep_frequent(pairs: pa.Table, task: Task) -> pa.Table:
    least = task.settings(LogSettings).min_support
    return sums_by(pairs, "pair").filter(pc.field("sessions") >= least)


def write_rules(pairs: pa.Table, task: Task) -> None:
    common, wordings = task.read(COMMON), task.read(WORDINGS)
    texts = whole(wordings["text"].take(pc.index_in(common["query"], whole(wordings["query"]))))
    order, place = sort_order(texts)
    task.emit(QUERIES, common.set_column(0, "query", texts).take(order))

    one, other = np.divmod(numbers(pairs["pair"]), 1 << 32)
    query, related = np.concatenate([one, other]), np.concatenate([other, one])
    sessions = np.tile(numbers(pairs["sessions"]), 2)
    best = np.lexsort((place[related], -sessions, place[query]))
    confidence = sessions / numbers(common["sessions"])[query]
    columns = [texts.take(query[best]), texts.take(related[best]), sessions[best], confidence[best]]
    task.emit(RELATED_QUERIES, pa.table(columns, schema=RELATED_QUERIES.schema))
    task.emit(LOG_STATE, {"digest": [task.params["digest"]], "rows": [len(order) + len(best)]})


COUNT = Step("count", reads=USES, key="query", reduce=keep_common, writes=[COMMON])
NAME = Step("name", reads=WORDINGS, map=keep_wordings, shared=[COMMON], writes=[WORDINGS])
PAIR = Step(
    "pair",
    reads=SESSIONS,
    map=pair_up,
    key="pair",
    reduce=keep_frequent,
    shared=[COMMON],
    writes=[PAIRS],
)
WRITE = Step(
    "write",
    reads=PAIRS,
    partitions=1,
    reduce=write_rules,
    shared=[COMMON, WORDINGS],
    writes=[QUERIES, RELATED_QUERIES, LOG_STATE],
)
