"""Cut each user's searches into sessions, and count the pairs of queries that share one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, numbers, owners
from webmill.kernel import Array, kernel
from webmill.logs.settings import LogSettings
from webmill.logs.times import MAX_SECONDS


class Sessions(NamedTuple):
    queries: Array
    """The distinct ones."""
    users: Array
    """How many typed each."""
    sessions: Array
    """How many have each."""
    offsets: Array
    members: Array
    """Session s has the queries members[offsets[s]:offsets[s + 1]]."""
    robots: int
    """The sessions that were left out for their length."""


def split_sessions(searches: pa.Table, settings: LogSettings) -> Sessions:
    """Given all the searches of some users, with the user, time and query as integers."""
    users, times = encode(searches["user"])[0], numbers(searches["time"])
    codes, distinct = encode(searches["query"])
    order = np.argsort(users.astype(np.int64) * 2 * MAX_SECONDS + times)
    limits = settings.session_seconds, settings.max_session_queries
    offsets, members, typists, robots = _split(
        users[order], times[order], codes[order], len(distinct), *limits
    )
    queries, sessions = numbers(distinct), np.bincount(members, minlength=len(distinct))
    return Sessions(queries, typists, sessions, offsets, queries[members], robots)


def count_pairs(members: Array, offsets: Array) -> tuple[Array, Array]:
    """Each pair of numbers in a session, as smaller << 32 | larger, and the sessions with it.

    This is Apriori's second level: a number below 0 stands for a query that is too rare.
    """
    session, members = owners(offsets)[members >= 0], members[members >= 0].astype(np.int64)
    pairs, firsts = [np.zeros(0, np.int64)], np.arange(len(members))
    for distance in range(1, np.diff(offsets).max(initial=0)):
        firsts = firsts[firsts + distance < len(members)]
        firsts = firsts[session[firsts] == session[firsts + distance]]
        one, other = members[firsts], members[firsts + distance]
        pairs.append(np.minimum(one, other) << 32 | np.maximum(one, other))
    return np.unique(np.concatenate(pairs), return_counts=True)


@kernel
def _split(
    users: Array, times: Array, queries: Array, query_count: int, seconds: int, max_size: int
) -> tuple[Array, Array, Array, int]:
    """Searches come in the order of their users, and then of time."""
    offsets, members = np.zeros(users.size + 1, np.int64), np.empty(users.size, np.int32)
    last_session, last_user = np.full(query_count, -1, np.int32), np.full(query_count, -1, np.int32)
    typists, count, robots, at = np.zeros(query_count, np.int64), 0, 0, 0
    while at < users.size:
        first, size = at, offsets[count]
        while at < users.size and users[at] == users[first] and times[at] - times[first] <= seconds:
            if last_session[queries[at]] != first:
                last_session[queries[at]], members[size], size = first, queries[at], size + 1
            at += 1
        if size - offsets[count] > max_size:
            robots += 1
            continue
        for query in members[offsets[count] : size]:
            typists[query] += last_user[query] != users[first]
            last_user[query] = users[first]
        count += 1
        offsets[count] = size
    return offsets[: count + 1], members[: offsets[count]], typists, robots
