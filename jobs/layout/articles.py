"""Extract the articles of news sites and blogs: learn patterns, then match each page to one."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import UsageError
from webmill.index.tables import PAGES, SEGMENTS
from webmill.layout.articles import extract_articles
from webmill.layout.outlines import in_batches, sample_of
from webmill.layout.patterns import learn_patterns
from webmill.layout.settings import ArticleSettings
from webmill.layout.tables import ARTICLES, OUTLINES, PATTERNS

from .learning import by_layout

TEXTS = PAGES.only("id", "url", "title", "text")


def fold_clusters(samples: pa.Table, task: Task) -> pa.Table:
    return learn_patterns(sample_of(samples), task.settings(ArticleSettings).similarity)


def extract_segment(outlines: pa.Table, task: Task) -> pa.Table:
    patterns = task.read(PATTERNS, pc.field("layout").isin(pc.unique(outlines["layout"])))
    pages, settings = task.read(TEXTS).combine_chunks(), task.settings(ArticleSettings)
    articles = pa.concat_tables(
        extract_articles(batch, pages, patterns, settings) for batch in in_batches(outlines)
    )
    task.count("pages without an article", len(outlines) - len(articles))
    return articles


FOLD = by_layout("fold", fold_clusters, PATTERNS)
EXTRACT = Step(
    "extract",
    reads=OUTLINES.only("id", "layout", "boxes", "published"),
    reduce=extract_segment,
    aligned=[TEXTS],
    shared=[PATTERNS],
    writes=[ARTICLES],
)


def plan(run: Run) -> Plan:
    if not run.has(SEGMENTS):
        raise UsageError("articles needs a store's pages: use webmill run SOURCE --also articles")
    if not run.rows(OUTLINES):
        run.note("no page is HTML")
        return
    yield FOLD.step_for(run)
    yield EXTRACT


JOB = Job(*FOLD, EXTRACT, plan=plan, needs=["pages"], reads=[TEXTS], writes=[ARTICLES, PATTERNS])
