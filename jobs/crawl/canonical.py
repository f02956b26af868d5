"""Fold a page into the one that it names as canonical, if that is indexed with the same text.

Sites often name a missing page, or their front page, so the claim alone removes nothing.
"""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl.tables import URL_LOG, State
from webmill.engine import STRING, Step, Table, Task
from webmill.graph.tables import ALIASES
from webmill.index.tables import DOCUMENTS

from .expand import with_reason

VARIANTS = replace(
    DOCUMENTS, name="variants", columns={**DOCUMENTS.columns, "same_text": pa.int64()}
)
COPY = "copy of its canonical page"
ORIGINALS = Table("originals", {"url": STRING, "same_text": pa.int64()}, scratch=True)


def list_originals(log: pa.Table, task: Task) -> pa.Table:
    is_indexed = pc.field("state").isin([State.FETCHED, State.STALE])
    return log.filter(is_indexed & pc.field("canonical").is_null())


def fold_variants(variants: pa.Table, task: Task) -> pa.Table:
    originals = task.read(ORIGINALS)
    texts = originals["same_text"].take(pc.index_in(variants["canonical"], originals["url"]))
    is_copy = pc.equal(texts, variants["same_text"]).fill_null(False)
    copies = variants.select(["url", "canonical"]).filter(is_copy)
    task.emit(ALIASES, copies.rename_columns(["name", "leads_to"]))
    task.emit(URL_LOG, with_reason(copies.select(["url"]), State.SKIPPED, COPY))
    return variants.filter(pc.invert(is_copy))


LIST = Step("originals", reads=URL_LOG, key="url", reduce=list_originals, writes=[ORIGINALS])
FOLD = Step(
    "fold",
    reads=VARIANTS,
    key="canonical",
    reduce=fold_variants,
    aligned=[ORIGINALS],
    appends=[DOCUMENTS, ALIASES, URL_LOG],
)
