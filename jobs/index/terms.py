"""Extract each page's terms with their counts, and total them into a vocabulary."""

from dataclasses import replace

import pyarrow as pa

from webmill.engine import Job, Step, Task
from webmill.index.forward import count_terms
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGE_TEXT, TERMS, VOCABULARY
from webmill.text.settings import TextSettings

SEGMENT_VOCABULARY = replace(VOCABULARY, name="segment_vocabulary", internal=True)
TOTALS = ["df", "main_df", "count"]


def extract_terms(pages: pa.Table, task: Task) -> pa.Table:
    terms, vocabulary = count_terms(analyse_pages(pages, task.settings(TextSettings)))
    task.emit(SEGMENT_VOCABULARY, vocabulary)
    return terms


def total_terms(shares: pa.Table, task: Task) -> pa.Table:
    """A term is shown as the segment that uses it most spells it."""
    grouped = shares.sort_by([("count", "descending")]).group_by("term", use_threads=False)
    totals = grouped.aggregate([("word", "first"), *((name, "sum") for name in TOTALS)])
    return totals.rename_columns(["term", "word", *TOTALS]).sort_by("term")


JOB = Job(
    Step("extract", reads=PAGE_TEXT, reduce=extract_terms, writes=[TERMS, SEGMENT_VOCABULARY]),
    Step("total", reads=SEGMENT_VOCABULARY, key="term", reduce=total_terms, writes=[VOCABULARY]),
    needs=["pages"],
    writes=[TERMS, VOCABULARY, SEGMENT_VOCABULARY],
)
