"""The steps that tell the new pages of a snapshot, and pair them with old ones by their text."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.copies.kinship import fingerprints, pair_holders
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import digests_of, main_texts
from webmill.copies.tables import GENEALOGY, PARENTS
from webmill.engine import STRING, Step, Table, Task
from webmill.graph.settings import GraphSettings
from webmill.graph.sites import sites_of
from webmill.index.tables import PAGES

LATER = PAGES.only("id", "url", "text", "main_text")
EARLIER = LATER.earlier
OLD = Table(
    "old_pages", {"id": STRING, "site": STRING, "text": STRING, "digest": pa.int64()}, scratch=True
)
NEW = replace(OLD, name="new_pages")
"""The later pages whose ids are new."""
KINDS = replace(GENEALOGY.only("id", "kind"), name="kinds", scratch=True)
OLD_PRINTS = Table(
    "old_prints", {"id": STRING, "digest": pa.int64(), "print": pa.int64()}, scratch=True
)
SUSPECTS = replace(PARENTS.only("id", "parent"), name="suspects", scratch=True)


def described(pages: pa.Table, task: Task) -> pa.Table:
    texts, sites = main_texts(pages), sites_of(pages, task.settings(GraphSettings).site_depth)
    return OLD.conform(
        {"id": pages["id"], "site": sites, "text": texts, "digest": digests_of(texts)}
    )


def label(pages: pa.Table, task: Task) -> dict[str, object]:
    """A new page is an orphan until a parent is found."""
    old = task.read(OLD.only("id", "digest"))
    is_same = pc.equal(old["digest"].take(pc.index_in(pages["id"], old["id"])), pages["digest"])
    task.emit(NEW, pages.filter(is_same.is_null()))
    return {
        "id": pages["id"],
        "kind": pc.if_else(is_same, "unchanged", "edited").fill_null("orphan"),
    }


def prints_of(pages: pa.Table, task: Task) -> dict[str, object]:
    prints, rows = fingerprints(pages["text"], task.settings(CopySettings).inherited_words)
    return {"id": pages["id"].take(rows), "digest": pages["digest"].take(rows), "print": prints}


def pair_up(prints: pa.Table, task: Task) -> pa.Table:
    return pair_holders(prints, task.read(OLD_PRINTS))


PLACE = Step("place", reads=EARLIER, map=described, key="id", writes=[OLD])
LABEL = Step(
    "label",
    reads=LATER,
    map=described,
    key="id",
    reduce=label,
    aligned=[OLD.only("id", "digest")],
    writes=[KINDS, NEW],
)
PRINT = Step("print", reads=OLD, map=prints_of, key="print", writes=[OLD_PRINTS])
PAIR = Step(
    "pair",
    reads=NEW,
    map=prints_of,
    key="print",
    reduce=pair_up,
    aligned=[OLD_PRINTS],
    writes=[SUSPECTS],
)
STEPS = (PLACE, LABEL, PRINT, PAIR)
