"""Say what became of each URL, and what held the crawl up."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import chain_ends, distinct_rows, encode, numbers
from webmill.crawl import tables
from webmill.crawl.columns import with_columns
from webmill.crawl.tables import State
from webmill.engine import Step, Task, count_each, named
from webmill.graph.tables import ALIASES, REDIRECTS
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

from .expand import with_reason
from .fetch import OWN_WORK


def last_word(log: pa.Table, task: Task) -> pa.Table:
    """A URL that was refused and later fetched has several rows."""
    codes, urls = encode(log["url"])
    with_facts = np.flatnonzero(numbers(log["kind"].is_valid()))
    facts, verdicts = np.zeros((2, len(urls)), np.int64)
    np.maximum.at(facts, codes[with_facts], with_facts)
    np.maximum.at(verdicts, codes, np.arange(len(log)))
    # A copy that is parsed again tells when it was fetched, and the check of it comes later.
    times = pa.table({"code": codes, "time": log["fetched_at"]}).group_by("code", use_threads=False)
    rows = with_columns(
        log.take(facts),
        fetched_at=times.aggregate([("time", "max")]).sort_by("code")["time_max"],
        state=log["state"].take(verdicts),
        reason=log["reason"].take(verdicts),
    )
    rows = rows.filter(~matches(rows["url"], task.settings(PageSettings).forget))

    left_out = rows.filter(pc.not_equal(rows["state"], State.STALE.value))
    count_each(left_out["reason"].drop_null(), task, "skipped/")
    for reason in pc.unique(rows["reason"].drop_null()).to_pylist():
        task.count(f"_reason {reason}")
    task.count("redirects", pc.sum(pc.equal(rows["state"], State.REDIRECTED.value)).as_py() or 0)
    task.count("pages empty without JavaScript", pc.sum(rows["needs_script"]).as_py() or 0)
    return rows.sort_by("url")


def distinct_aliases(aliases: pa.Table, task: Task) -> pa.Table:
    return distinct_rows(aliases).sort_by([(name, "ascending") for name in aliases.column_names])


def find_loops(moves: pa.Table, task: Task) -> pa.Table:
    """The seen list ends a loop of redirects without a word, so they are looked for here."""
    onward = numbers(pc.index_in(moves["location"], moves["url"]).fill_null(-1))
    looping = moves.select(["url"]).filter(chain_ends(onward) < 0)
    return with_reason(looping, State.FAILED, "redirect loop")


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
