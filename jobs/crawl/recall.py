"""An outage is no deletion: what the last run got stands in for what cannot be had."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import tables
from webmill.crawl.tables import Kind, State
from webmill.engine import STRING, Plan, Run, Step, Table, Task

EARLIER = replace(tables.RESPONSES, name="earlier_responses")
"""Parts of the previous snapshot's responses, each as a partition of its own."""
CATALOGUE = Table("earlier_urls", {"url": STRING, "part": pa.int64()}, scratch=True)
HAS_CONTENT = pc.field("state").isin([State.FETCHED, State.REDIRECTED, State.STALE])


def list_urls(earlier: pa.Table, task: Task) -> pa.Table:
    rows = earlier.filter(HAS_CONTENT)
    return rows.append_column("part", pa.repeat(task.partition, len(rows)))


def find_parts(catalogue: pa.Table, task: Task) -> None:
    is_wanted = pc.is_in(catalogue["url"], task.read(tables.OUTAGES)["url"])
    for part in pc.unique(catalogue["part"].filter(is_wanted)).to_pylist():
        task.count(f"_part {part}")


def copy_responses(earlier: pa.Table, task: Task) -> dict[str, object]:
    outages = task.read(tables.OUTAGES)
    copies = earlier.filter(HAS_CONTENT & pc.field("url").isin(outages["url"]))
    failed = outages.take(pc.index_in(copies["url"], outages["url"]))
    columns = {name: failed[name] for name in failed.column_names}
    columns |= {name: copies[name] for name in ("status", "fetched_at", *tables.CONTENT)}
    # A seed may have turned out to be a sitemap.
    columns["kind"] = pc.if_else(
        pc.equal(copies["kind"], Kind.SITEMAP), copies["kind"], failed["kind"]
    )
    is_page = pc.field("body").is_valid() & pc.field("kind").isin([Kind.PAGE, Kind.SEED])
    task.count("stale pages", len(copies.select(["kind", "body"]).filter(is_page)))
    return columns | {"state": pa.repeat(State.STALE.value, len(copies))}


LIST = Step("catalogue", reads=EARLIER.only("url", "state"), reduce=list_urls, writes=[CATALOGUE])
FIND = Step("find", reads=CATALOGUE, map=find_parts, shared=[tables.OUTAGES])
COPY = Step(
    "recall",
    reads=EARLIER,
    map=copy_responses,
    shared=[tables.OUTAGES],
    appends=[tables.LOOSE_RESPONSES],
)
STEPS = (LIST, FIND, COPY)


def recall(run: Run, totals: Counter[str]) -> Plan:
    """Add the earlier copies of this round's outages, reading only the parts that hold them."""
    if not run.rows(tables.OUTAGES) or not (parts := run.previous(tables.RESPONSES)):
        return
    if not run.has(CATALOGUE):
        run.bind(EARLIER, [part._replace(partition=n) for n, part in enumerate(parts)])
        yield LIST
    found = yield FIND
    run.bind(EARLIER, [part for n, part in enumerate(parts) if found[f"_part {n}"]])
    totals["pages"] += (yield COPY)["stale pages"]
