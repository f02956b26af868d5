"""Index what is said of each page from outside it: the text of links to it, and its address."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, whole
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.errors import UsageError
from webmill.graph.tables import LINKS
from webmill.index.addresses import address_words
from webmill.index.codecs.registry import codec_source, find_codec
from webmill.index.invert import build_postings
from webmill.index.settings import PostingsSettings
from webmill.index.spans import analyse_segment, whole_spans
from webmill.index.tables import ADDRESSES, ANCHOR_LENGTHS, ANCHOR_POSTINGS, SEGMENTS
from webmill.text.fields import Field
from webmill.text.settings import TextSettings

ANCHORS = LINKS.only("target", "anchor")


def internal_links(links: pa.Table, task: Task) -> pa.Table:
    return links.filter(links["is_internal"])


def index_segment(links: pa.Table, task: Task) -> pa.Table:
    pages = task.read(ADDRESSES)
    addresses = whole_spans(address_words(pages), np.arange(len(pages)), Field.URL)
    targets = numbers(pc.index_in(links["target"], whole(pages["id"]))).astype(np.int64)
    anchors = whole_spans(links["anchor"], targets, Field.ANCHOR)
    segment = analyse_segment(pages, [addresses, anchors], task.settings(TextSettings))
    task.emit(ANCHOR_LENGTHS, segment.lengths())
    settings = task.settings(PostingsSettings)
    codec = find_codec(settings.codec, task.params["codec_source"])
    return build_postings(segment, settings, codec)


INDEX = Step(
    "index",
    reads=LINKS.only("target", "anchor", "is_internal"),
    map=internal_links,
    shuffles=ANCHORS,
    key="target",
    ranges=SEGMENTS,
    reduce=index_segment,
    aligned=[ADDRESSES],
    writes=[ANCHOR_POSTINGS, ANCHOR_LENGTHS],
)


def plan(run: Run) -> Plan:
    if not run.has(SEGMENTS):
        raise UsageError("anchors needs a store's segments: use webmill run --only index")
    yield INDEX.using(codec_source=codec_source(run.settings(PostingsSettings).codec))


JOB = Job(INDEX, plan=plan, needs=["links"])
