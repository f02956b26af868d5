"""Extract each page's terms with their counts, and total them into a vocabulary."""

from dataclasses import replace

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.index.codecs.registry import BUILT_IN
from webmill.index.decode import SCORING_COLUMNS, Decoder
from webmill.index.forward import by_page, count_terms
from webmill.index.settings import PostingsSettings
from webmill.index.spans import analyse_pages
from webmill.index.tables import LENGTHS, PAGE_TEXT, POSTINGS, SPELLINGS, TERMS, VOCABULARY
from webmill.text.settings import TextSettings

SEGMENT_VOCABULARY = replace(VOCABULARY, name="segment_vocabulary", internal=True)
COUNTS = POSTINGS.only(*SCORING_COLUMNS)
TOTALS = ["df", "main_df", "count"]


def from_text(pages: pa.Table, task: Task) -> pa.Table:
    terms, vocabulary = count_terms(analyse_pages(pages, task.settings(TextSettings)))
    task.emit(SEGMENT_VOCABULARY, vocabulary)
    return terms


def from_postings(pages: pa.Table, task: Task) -> pa.Table:
    decoder = Decoder(task.settings(PostingsSettings))
    terms, vocabulary = by_page(pages["id"], task.read(COUNTS), task.read(SPELLINGS), decoder)
    task.emit(SEGMENT_VOCABULARY, vocabulary)
    return terms


def total_terms(shares: pa.Table, task: Task) -> pa.Table:
    """A term is shown as the segment that uses it most spells it."""
    grouped = shares.sort_by([("count", "descending")]).group_by("term", use_threads=False)
    totals = grouped.aggregate([("word", "first"), *((name, "sum") for name in TOTALS)])
    return totals.rename_columns(["term", "word", *TOTALS]).sort_by("term")


EXTRACT = Step("extract", reads=PAGE_TEXT, reduce=from_text, writes=[TERMS, SEGMENT_VOCABULARY])
TURN_AROUND = Step(
    "turn around",
    reads=LENGTHS.only("id"),
    reduce=from_postings,
    aligned=[COUNTS, SPELLINGS],
    writes=EXTRACT.writes,
)
TOTAL = Step("total", reads=SEGMENT_VOCABULARY, key="term", reduce=total_terms, writes=[VOCABULARY])


def plan(run: Run) -> Plan:
    """The text is analysed again only where the postings are missing or cannot serve."""
    postings = run.settings(PostingsSettings)
    are_usable = run.has(SPELLINGS) and not postings.is_pruned and postings.codec in BUILT_IN
    yield TURN_AROUND if are_usable else EXTRACT
    yield TOTAL


JOB = Job(
    EXTRACT,
    TURN_AROUND,
    TOTAL,
    plan=plan,
    needs=["postings"],
    writes=[TERMS, VOCABULARY, SEGMENT_VOCABULARY],
)
