"""Steps that follow links to the pages that they mean, through redirects and other names."""

from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl.scope import MAX_REDIRECTS
from webmill.engine import Plan, Run, Step, Table, Task
from webmill.graph.tables import ALIASES, CANONICALS, OUTLINKS, PLACES, REDIRECTS

NAMES = replace(ALIASES, name="names", scratch=True)
UNDER_WAY = replace(OUTLINKS, name="links_under_way", scratch=True)


def names_of_pages(pages: pa.Table, task: Task) -> pa.Table:
    """Links may call a page by its id, by its URL, and by its folder's if it is the index."""
    canonicals = task.read(CANONICALS)
    stand_ins = canonicals["canonical"].take(pc.index_in(pages["id"], canonicals["id"]))
    pages = pages.append_column("meant", pc.coalesce(stand_ins, pages["id"]))
    url = pc.field("url")
    published = pages.filter((url != pc.field("id")) & pc.starts_with(url, "http"))
    published = published.select(["url", "meant"])
    fronts = published.filter(pc.ends_with(url, "/index.html"))
    folders = pc.utf8_slice_codeunits(fronts["url"], 0, -len("index.html"))
    pairs = [pages.select(["id", "meant"]), published, fronts.set_column(0, "url", folders)]
    return pa.concat_tables(pair.rename_columns(list(NAMES.columns)) for pair in pairs)


def pages_first(names: pa.Table, task: Task) -> pa.Table:
    """Lookups take the first match, and a page's own id must win over any other use of it."""
    return names.take(pc.sort_indices(pc.not_equal(names["name"], names["leads_to"])))


def follow(followed: Table, links: pa.Table, task: Task) -> pa.Table:
    """Store the links that have arrived, and return the others one hop further on."""
    names = task.read(NAMES)
    leads_to = names["leads_to"].take(pc.index_in(links["target"], names["name"]))
    arrived = pc.equal(leads_to, links["target"])  # null where the target is unknown
    moves = pc.and_(pc.invert(arrived), not task.params["is_last"]).fill_null(False)
    stays = pc.and_not(pc.not_equal(links["source"], links["target"]), moves)
    marked = links.append_column("is_internal", arrived.fill_null(False))
    task.emit(followed, marked if pc.all(stays).as_py() else marked.filter(stays))
    return links.set_column(1, "target", leads_to).filter(moves)


def follow_into(followed: Table) -> Step:
    return Step(
        "follow",
        reads=UNDER_WAY,
        key="target",
        reduce=partial(follow, followed),
        aligned=[NAMES],
        writes=[UNDER_WAY],
        appends=[followed],
    )


NAME = Step("name", reads=PLACES, map=names_of_pages, shared=[CANONICALS], writes=[NAMES])
PLACE = Step("place", reads=NAMES, key="name", reduce=pages_first, writes=[NAMES])


def follow_all(run: Run, links: Table, hop: Step) -> Plan:
    if not run.rows(links):
        return
    yield NAME
    run.bind(NAMES, run.parts(NAMES) + run.parts(REDIRECTS))
    run.bind(UNDER_WAY, run.parts(links))
    partitions = run.partitions_for(UNDER_WAY, NAMES)
    yield PLACE.using(partitions)
    # After its redirects, a link may need one hop from a URL to an id, and one to arrive.
    for number in range(MAX_REDIRECTS + 2):
        if run.rows(UNDER_WAY):
            yield hop.using(partitions, is_last=number > MAX_REDIRECTS)
