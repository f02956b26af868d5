"""Find the phrases: runs of words that are far commoner than their words would make them."""

from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import distinct_rows
from webmill.engine import STRING, Job, Plan, Run, Step, Table, Task
from webmill.errors import UsageError
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGE_TEXT
from webmill.mining.candidates import most_df
from webmill.mining.phrases import PLACES, Runs, frequent_runs, pick_phrases
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import CANDIDATES, PHRASES
from webmill.text.fields import Field
from webmill.text.settings import TextSettings

_RUN = dict.fromkeys(PLACES, pa.int32()) | {"phrase": STRING}
_COUNTS = {"count": pa.int64(), "pages": pa.int64()}
PROPOSED = Table("proposed_runs", {"key": pa.int64()}, scratch=True)
SHARES = Table(
    "run_shares",
    {**PROPOSED.columns, **_RUN, **_COUNTS},
    optional=("phrase", "pages"),
    scratch=True,
)
RUNS = Table("frequent_runs", _RUN | _COUNTS, scratch=True)

MIN_SHARE = 8  # of the support, for each segment; below that, too many runs would be proposed


def frequent_words(task: Task) -> pa.Table:
    return task.read(CANDIDATES, pc.field("is_frequent"))


def propose(pages: pa.Table, task: Task) -> dict[str, object]:
    """A frequent run reaches its share of the support in at least one segment."""
    segment = analyse_pages(pages, task.settings(TextSettings), with_extents=True)
    return {"key": Runs(segment, frequent_words(task)).common_keys(task.params["share"])}


def merge(proposed: pa.Table, task: Task) -> pa.Table:
    return distinct_rows(proposed)


def count(pages: pa.Table, task: Task) -> None:
    segment = analyse_pages(pages, task.settings(TextSettings), with_extents=True)
    first, end, _, field = segment.spans.T
    task.count("_tokens", (end - first)[field != Field.TEMPLATE].sum())
    wanted = task.read(PROPOSED)["key"] if task.params["only_proposed"] else None
    for runs in Runs(segment, frequent_words(task)).count(wanted):
        task.emit(SHARES, runs)


def total(shares: pa.Table, task: Task) -> pa.Table:
    pages, settings = task.params["pages"], task.settings(TermsetSettings)
    most = float(most_df(np.array(pages), settings)) if settings.keywords else pages
    return frequent_runs(shares, settings.min_count(pages), most)


def pick(runs: pa.Table, task: Task) -> pa.Table:
    phrases = pick_phrases(runs, frequent_words(task), task.params["tokens"])
    return pa.Table.from_pylist(phrases, PHRASES.schema)


PROPOSE = Step("propose", reads=PAGE_TEXT, reduce=propose, shared=[CANDIDATES], writes=[PROPOSED])
MERGE = Step("merge", reads=PROPOSED, key="key", reduce=merge, writes=[PROPOSED])
COUNT = Step("count", reads=PAGE_TEXT, reduce=count, shared=[CANDIDATES, PROPOSED], writes=[SHARES])
TOTAL = Step("total", reads=SHARES, key="key", reduce=total, writes=[RUNS])
PICK = Step("pick", reads=RUNS, partitions=1, reduce=pick, shared=[CANDIDATES], writes=[PHRASES])


def plan(run: Run) -> Plan:
    if not run.has(CANDIDATES):
        raise UsageError("phrases needs a store's keywords: use webmill run --also phrases")
    pages, segments = run.rows(PAGE_TEXT), len({part.partition for part in run.parts(PAGE_TEXT)})
    share = ceil(run.settings(TermsetSettings).min_count(pages) / max(segments, 1))
    if only_proposed := segments > 1 and share >= MIN_SHARE:
        yield PROPOSE.using(share=share)
        yield MERGE
    tokens = (yield COUNT.using(only_proposed=only_proposed))["_tokens"]
    yield TOTAL.using(pages=pages)
    yield PICK.using(tokens=tokens)


JOB = Job(PROPOSE, MERGE, COUNT, TOTAL, PICK, plan=plan, needs=["keywords"])
