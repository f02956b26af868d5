"""The frontier: which URLs are new, and which of those that wait come next."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, find_sorted, first_rows, offsets_of
from webmill.crawl.buckets import hosts_of
from webmill.crawl.messages import Request
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import QUEUE

MAX_ROUND_REQUESTS = 50_000


def shallowest(requests: pa.Table) -> pa.Table:
    """One row for each URL, in order: the one found nearest to a seed."""
    keys = [
        ("url", "ascending"),
        ("depth", "ascending"),
        ("kind", "descending"),
        ("hops", "ascending"),
    ]
    ordered = requests.sort_by(keys)
    return ordered.take(first_rows(encode(ordered["url"])[0]))


def unseen(requests: pa.Table, seen_runs: Sequence[pa.Table]) -> pa.Table:
    for run in seen_runs:
        requests = requests.filter(find_sorted(requests["url"], run["url"]) < 0)
    return requests


def runs_to_keep(sizes: Sequence[int]) -> int:
    """How many of a bucket's runs, oldest first, stay as they are.

    Each must be more than twice the size of all that follow, so there are few runs to search and
    a URL is rewritten a logarithmic number of times.
    """
    return next((n for n, size in enumerate(sizes) if size <= 2 * sum(sizes[n + 1 :])), len(sizes))


def schedule(
    queue: pa.Table, budget: int, settings: CrawlSettings
) -> tuple[list[Request], pa.Table]:
    """Split a queue into this round's requests and the rest: breadth first, hosts taking turns."""
    queue = queue.sort_by([("depth", "ascending"), ("url", "ascending")])
    hosts = encode(hosts_of(queue["url"]))[0]
    by_host = np.argsort(hosts, kind="stable")
    turn = np.empty(len(queue), np.int64)
    turn[by_host] = np.arange(len(queue)) - offsets_of(np.bincount(hosts))[hosts[by_host]]
    turns_in_round = settings.round_seconds / settings.delay + 1 if settings.delay else np.inf
    count = min(budget, MAX_ROUND_REQUESTS, int(np.count_nonzero(turn < turns_in_round)))
    ordered = queue.take(np.argsort(turn, kind="stable"))
    return as_requests(ordered.slice(0, count)), ordered.slice(count)


def as_requests(rows: pa.Table) -> list[Request]:
    fields = [name for name in Request._fields if name in rows.column_names]
    return list(map(Request, *(rows[name].to_pylist() for name in fields)))


def as_rows(requests: Sequence[Request]) -> pa.Table:
    return pa.Table.from_pylist([request._asdict() for request in requests], QUEUE.schema)
