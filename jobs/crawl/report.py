"""Say what became of each URL, and what held the crawl up."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, numbers
from webmill.crawl import tables
from webmill.crawl.tables import State
from webmill.engine import Step, Task, named
from webmill.graph.tables import ALIASES, REDIRECTS
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

from .fetch import OWN_WORK


def last_word(log: pa.Table, task: Task) -> pa.Table:
    """A URL that was refused and later fetched has several rows."""
    codes, urls = encode(log["url"])
    whole = np.flatnonzero(numbers(log["kind"].is_valid()))
    facts, verdicts = np.zeros((2, len(urls)), np.int64)
    np.maximum.at(facts, codes[whole], whole)
    np.maximum.at(verdicts, codes, np.arange(len(log)))
    # A copy that is parsed again tells when it was fetched, and the check of it comes later.
    times = pa.table({"code": codes, "time": log["fetched_at"]}).group_by("code", use_threads=False)
    rows = log.drop_columns(["state", "reason", "fetched_at"]).take(facts)
    rows = rows.append_column(
        "fetched_at", times.aggregate([("time", "max")]).sort_by("code")["time_max"]
    )
    for name in ("state", "reason"):
        rows = rows.append_column(name, log[name].take(verdicts))
    rows = rows.filter(~matches(rows["url"], task.settings(PageSettings).forget))

    left_out = rows.filter(pc.not_equal(rows["state"], State.STALE.value))
    for counted in pc.value_counts(left_out["reason"].drop_null()).to_pylist():
        task.count(f"skipped/{counted['values']}", counted["counts"])
    for reason in pc.unique(rows["reason"].drop_null()).to_pylist():
        task.count(f"_reason {reason}")
    task.count("redirects", pc.sum(pc.equal(rows["state"], State.REDIRECTED.value)).as_py() or 0)
    task.count("pages empty without JavaScript", pc.sum(rows["needs_script"]).as_py() or 0)
    return rows.sort_by("url")


def distinct_aliases(aliases: pa.Table, task: Task) -> pa.Table:
    distinct = aliases.group_by(aliases.column_names, use_threads=False).aggregate([])
    return distinct.sort_by([(name, "ascending") for name in aliases.column_names])


def find_loops(moves: pa.Table, task: Task) -> pa.Table:
    """The seen list ends a loop of redirects without a word, so they are looked for here."""
    ends = numbers(pc.index_in(moves["location"], moves["url"]).fill_null(len(moves)))
    ends = np.append(ends, len(moves))
    for _ in range(len(moves).bit_length()):  # each pass doubles the hops
        ends = ends[ends]
    looping = moves["url"].filter(ends[:-1] < len(moves))
    verdict = {"state": State.FAILED.value, "reason": "redirect loop"}
    return pa.table({"url": looping} | {k: pa.repeat(v, len(looping)) for k, v in verdict.items()})


def what_limited(times: Counter[str], seconds: float) -> str:
    """Name the largest share of the crawl's time. What was not spent fetching was our own."""
    causes = Counter(named("_time", times))
    causes[OWN_WORK] += max(round(1e6 * seconds) - times["_fetch time"], 0)
    cause, spent = causes.most_common(1)[0]
    return f"speed was limited by {cause} ({spent / causes.total():.0%} of the time)"


LIST_URLS = Step("urls", reads=tables.URL_LOG, key="url", reduce=last_word, writes=[tables.URLS])
LIST_REDIRECTS = Step(
    "redirects", reads=ALIASES, key="name", reduce=distinct_aliases, writes=[REDIRECTS]
)
MOVES = tables.URL_LOG.only("url", "location")
FIND_LOOPS = Step(
    "loops",
    reads=MOVES,
    map=lambda log, task: log.drop_null(),
    shuffles=MOVES,
    key="url",
    partitions=1,
    reduce=find_loops,
    appends=[tables.URL_LOG],
)
