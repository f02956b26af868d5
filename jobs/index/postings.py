"""Index the words of each segment's pages."""

import pyarrow as pa

from webmill.engine import Job, Step, Task
from webmill.index.invert import build_postings
from webmill.index.spans import analyse_pages
from webmill.index.tables import LENGTHS, PAGE_TEXT, POSTINGS
from webmill.text.settings import TextSettings


def index_segment(pages: pa.Table, task: Task) -> pa.Table:
    segment = analyse_pages(pages, task.settings(TextSettings))
    task.count("tokens", len(segment.tokens.spelling))
    task.emit(LENGTHS, segment.lengths())
    return build_postings(segment)


JOB = Job(
    Step("index", reads=PAGE_TEXT, reduce=index_segment, writes=[POSTINGS, LENGTHS]),
    needs=["pages"],
)
