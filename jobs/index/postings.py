"""Index the words of each segment's pages."""

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.index.codecs.registry import codec_source, find_codec
from webmill.index.invert import build_postings
from webmill.index.pruning import prune
from webmill.index.settings import PostingsSettings
from webmill.index.spans import analyse_pages
from webmill.index.tables import LENGTHS, PAGE_TEXT, POSTINGS, SPELLINGS
from webmill.text.settings import TextSettings


def index_segment(pages: pa.Table, task: Task) -> pa.Table:
    settings = task.settings(PostingsSettings)
    codec = find_codec(settings.codec, task.params["codec_source"])
    segment = analyse_pages(pages, task.settings(TextSettings), with_extents=settings.is_pruned)
    task.count("tokens", len(segment.tokens.spelling))
    task.emit(LENGTHS, segment.lengths())
    task.emit(SPELLINGS, segment.spellings())
    pruned = prune(segment, settings) if settings.is_pruned else None
    if pruned:
        task.count("tokens pruned", (~pruned.is_kept).sum())
    return build_postings(segment, settings, codec, pruned)


INDEX = Step("index", reads=PAGE_TEXT, reduce=index_segment, writes=[POSTINGS, LENGTHS, SPELLINGS])


def plan(run: Run) -> Plan:
    yield INDEX.using(codec_source=codec_source(run.settings(PostingsSettings).codec))


JOB = Job(INDEX, plan=plan, needs=["pages"])
