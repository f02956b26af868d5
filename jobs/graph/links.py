"""Follow each link to the page that it means, through redirects and other names."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl.scope import MAX_REDIRECTS
from webmill.engine import Job, Plan, Run, Step, Task
from webmill.graph.tables import ALIASES, INLINKS, LINKS, OUTLINKS

PLACED_ALIASES = replace(ALIASES, name="placed_aliases")


def pages_first(aliases: pa.Table, task: Task) -> pa.Table:
    """Lookups take the first match, and a page's own id must win over any other use of it."""
    return aliases.take(pc.sort_indices(pc.not_equal(aliases["name"], aliases["leads_to"])))


def follow(links: pa.Table, task: Task) -> pa.Table:
    """Store the links that have arrived, and return the others one hop further on."""
    aliases = task.read(PLACED_ALIASES)
    leads_to = aliases["leads_to"].take(pc.index_in(links["target"], aliases["name"]))
    arrived = pc.equal(leads_to, links["target"])  # null where the target is unknown
    moves = pc.and_(pc.invert(arrived), not task.params["is_last"]).fill_null(False)
    elsewhere = pc.not_equal(links["source"], links["target"])
    task.emit(INLINKS, where(links.select(["target", "anchor"]), pc.and_(arrived, elsewhere)))
    task.emit(LINKS, where(links, pc.and_not(elsewhere, moves)))
    return where(links.set_column(1, "target", leads_to), moves)


def where(rows: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    return rows if pc.all(mask, skip_nulls=False).as_py() else rows.filter(mask)


PLACE = Step("place", reads=ALIASES, key="name", reduce=pages_first, writes=[PLACED_ALIASES])
FOLLOW = Step(
    "follow",
    reads=OUTLINKS,
    key="target",
    reduce=follow,
    aligned=[PLACED_ALIASES],
    writes=[OUTLINKS],
    appends=[LINKS, INLINKS],
)


def plan(run: Run) -> Plan:
    if not run.rows(OUTLINKS):
        return
    partitions = run.partitions_for(OUTLINKS, ALIASES)
    yield PLACE.using(partitions)
    for hop in range(MAX_REDIRECTS + 2):
        if run.rows(OUTLINKS):
            yield FOLLOW.using(partitions, is_last=hop > MAX_REDIRECTS)


JOB = Job(PLACE, FOLLOW, plan=plan, needs=["pages"], reads=[OUTLINKS, ALIASES], writes=[LINKS])
