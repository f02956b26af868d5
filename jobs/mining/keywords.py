"""Fill each page's basket with its keywords."""

from dataclasses import replace

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.index.tables import TERMS, VOCABULARY
from webmill.mining.keywords import best_keywords, candidate_keywords
from webmill.mining.settings import TermsetSettings
from webmill.mining.tables import BASKETS

CANDIDATES = replace(VOCABULARY.only("term", "word", "main_df"), name="candidates", scratch=True)


def choose_candidates(vocabulary: pa.Table, task: Task) -> pa.Table:
    return candidate_keywords(vocabulary, task.params["pages"], task.settings(TermsetSettings))


def fill_baskets(terms: pa.Table, task: Task) -> dict[str, object]:
    limit = task.settings(TermsetSettings).keywords
    keywords = best_keywords(terms, task.read(CANDIDATES), task.params["pages"], limit)
    return {"id": terms["id"], "terms": keywords}


CHOOSE = Step("choose", reads=VOCABULARY, map=choose_candidates, writes=[CANDIDATES])
FILL = Step(
    "fill",
    reads=TERMS.only("id", "terms", "main_counts"),
    reduce=fill_baskets,
    shared=[CANDIDATES],
    writes=[BASKETS],
)


def plan(run: Run) -> Plan:
    yield CHOOSE.using(pages=run.rows(TERMS))
    yield FILL.using(pages=run.rows(TERMS))


JOB = Job(CHOOSE, FILL, plan=plan, needs=["terms"], reads=[TERMS, VOCABULARY])
