"""Find the phrases: runs of words that are far commoner than their words would make them."""

import numpy as np
import pyarrow as pa

from webmill.engine import STRING, Job, Plan, Run, Step, Table, Task
from webmill.errors import UsageError
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGE_TEXT
from webmill.mining.candidates import most_df
from webmill.mining.phrases import PLACES, count_runs, frequent_runs, pick_phrases
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import CANDIDATES, PHRASES
from webmill.text.fields import Field
from webmill.text.settings import TextSettings

_RUN = dict.fromkeys(PLACES, pa.int32()) | {"phrase": STRING}
_COUNTS = {"count": pa.int64(), "pages": pa.int64()}
SHARES = Table("run_shares", _RUN | _COUNTS, optional=("phrase", "pages"), scratch=True)
RUNS = Table("frequent_runs", _RUN | _COUNTS, scratch=True)


def count(pages: pa.Table, task: Task) -> None:
    segment = analyse_pages(pages, task.settings(TextSettings), with_extents=True)
    first, end, _, field = segment.spans.T
    task.count("_tokens", (end - first)[field != Field.TEMPLATE].sum())
    for runs in count_runs(segment, task.read(CANDIDATES)):
        task.emit(SHARES, runs)


def total(shares: pa.Table, task: Task) -> pa.Table:
    pages, settings = task.params["pages"], task.settings(TermsetSettings)
    most = float(most_df(np.array(pages), settings)) if settings.keywords else pages
    return frequent_runs(shares, settings.min_count(pages), most)


def pick(runs: pa.Table, task: Task) -> pa.Table:
    phrases = pick_phrases(runs, task.read(CANDIDATES), task.params["tokens"])
    return pa.Table.from_pylist(phrases, PHRASES.schema)


COUNT = Step("count", reads=PAGE_TEXT, reduce=count, shared=[CANDIDATES], writes=[SHARES])
TOTAL = Step("total", reads=SHARES, key=PLACES[0], reduce=total, writes=[RUNS])
PICK = Step("pick", reads=RUNS, partitions=1, reduce=pick, shared=[CANDIDATES], writes=[PHRASES])


def plan(run: Run) -> Plan:
    if not run.has(CANDIDATES):
        raise UsageError("phrases needs a store's keywords: use webmill run --also phrases")
    tokens = (yield COUNT)["_tokens"]
    yield TOTAL.using(pages=run.rows(PAGE_TEXT))
    yield PICK.using(tokens=tokens)


JOB = Job(COUNT, TOTAL, PICK, plan=plan, needs=["keywords"])
