"""The steps that bring a page text from other pages: anchors, and what an entry page links to."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, distinct_rows, find_sorted
from webmill.engine import STRING, Plan, Run, Step, Table, Task
from webmill.graph.sites import split_addresses
from webmill.graph.tables import LINKS
from webmill.index.tables import SEGMENTS

from ..copies.texts import IDS, TEXTS, read_main_texts

MENTIONS = Table("mentions", {"id": STRING, "field": STRING, "text": STRING}, scratch=True)
ENTRIES = Table("entry_pages", {"id": STRING}, scratch=True)
"""Pages that another site or the directory links to. Every site's front page is an entry too."""
PAIRS = LINKS.only("source", "target")

FRONT_PAGE = r"^(https?://[^/]+/)?(index\.html?)?$"
LINKED_CHARACTERS = 2000  # a page's subject shows by then


def outside_directory(rows: pa.Table, column: str, task: Task) -> pa.Table:
    if directory := task.params["directory"]:
        return rows.filter(pc.invert(pc.starts_with(rows[column], directory)))
    return rows


def usable(links: pa.Table, task: Task) -> pa.Table:
    """A directory's lists link to just the pages of one category, which would give it away."""
    return outside_directory(links, "source", task)


def anchors(links: pa.Table, task: Task) -> dict[str, Column]:
    links = usable(links.filter(pc.field("is_internal") & (pc.field("anchor") != "")), task)
    said = distinct_rows(links.select(["target", "anchor"]))
    return {"id": said["target"], "field": pa.repeat("anchor", len(said)), "text": said["anchor"]}


def stays_on_site(links: pa.Table) -> Column:
    return pc.equal(*(split_addresses(links[end], 0)[0] for end in PAIRS.columns))


def entries(links: pa.Table, task: Task) -> dict[str, Column]:
    links = links.filter(links["is_internal"])
    arrives = pc.invert(stays_on_site(links))
    if directory := task.params["directory"]:
        arrives = pc.or_(arrives, pc.starts_with(links["source"], directory))
    return {"id": pc.unique(links["target"].filter(arrives))}


def links_of_entries(links: pa.Table, task: Task) -> pa.Table:
    links = usable(links.filter(links["is_internal"]), task)
    is_front_page = pc.match_substring_regex(links["source"], FRONT_PAGE)
    links = links.filter(pc.or_(is_front_page, pc.is_in(links["source"], task.read(ENTRIES)["id"])))
    return links.filter(stays_on_site(links))


def linked_texts(links: pa.Table, task: Task) -> dict[str, Column]:
    links = distinct_rows(links)
    beginnings = pc.utf8_slice_codeunits(read_main_texts(task), 0, LINKED_CHARACTERS)
    texts = beginnings.take(find_sorted(links["target"], task.read(IDS)["id"]))
    return {"id": links["source"], "field": pa.repeat("linked", len(links)), "text": texts}


ANCHORS = Step("anchors", reads=LINKS, map=anchors, appends=[MENTIONS])
ENTER = Step("enter", reads=LINKS, map=entries, writes=[ENTRIES])
BORROW = Step(
    "borrow",
    reads=LINKS,
    map=links_of_entries,
    shuffles=PAIRS,
    key="target",
    ranges=SEGMENTS,
    reduce=linked_texts,
    aligned=[TEXTS],
    shared=[ENTRIES],
    appends=[MENTIONS],
)
STEPS = (ANCHORS, ENTER, BORROW)


def gather_mentions(run: Run, fields: Collection[str], directory: str) -> Plan:
    if run.rows(LINKS) and "anchor" in fields:
        yield ANCHORS.using(directory=directory)
    if run.rows(LINKS) and "linked" in fields:
        yield ENTER.using(directory=directory)
        yield BORROW.using(directory=directory)
