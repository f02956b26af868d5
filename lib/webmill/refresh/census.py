"""Notice a source that has collapsed: a broken deploy, a login wall, an unmounted folder."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import sums_by
from webmill.table import STRING, Table

MIN_PAGES = 10
HELD = "Its pages stay as they were; to accept the change, use: webmill run --accept-changes"

TALLIES = Table(
    "tallies", {"source": STRING, "digest": pa.int64(), "pages": pa.int64()}, scratch=True
)
CENSUS = Table(
    "census", {"source": STRING, "pages": pa.int64(), "copies": pa.int64()}, internal=True
)
"""The documents of each source, and how many of them share its commonest text."""
EARLIER_CENSUS = CENSUS.earlier


def tally(documents: pa.Table) -> pa.Table:
    """Count some documents by source and text. Texts that occur once are counted together."""
    texts = documents.select(["source", "digest"])
    counts = sums_by(texts.append_column("pages", pa.repeat(1, len(texts))), "source", "digest")
    digests = pc.if_else(pc.greater(counts["pages"], 1), counts["digest"], None)
    return sums_by(counts.set_column(1, "digest", digests), "source", "digest")


def take_census(tallies: pa.Table) -> pa.Table:
    totals = sums_by(tallies, "source", "digest")
    copies = pc.if_else(totals["digest"].is_valid(), totals["pages"], 0)
    grouped = totals.append_column("copies", copies).group_by("source", use_threads=False)
    census = grouped.aggregate([("pages", "sum"), ("copies", "max")])
    return census.rename_columns(list(CENSUS.columns)).sort_by("source")


def collapses(before: pa.Table, now: pa.Table) -> Iterator[tuple[str, str]]:
    """Each source that must keep its earlier pages, and what would have happened to it."""
    counted = {row["source"]: (row["pages"], row["copies"]) for row in now.to_pylist()}
    for was in before.filter(pc.field("pages") >= MIN_PAGES).to_pylist():
        pages, copies = counted.get(was["source"], (0, 0))
        if 2 * pages < was["pages"]:
            yield was["source"], f"would go from {was['pages']:,} pages to {pages:,}"
        elif 2 * copies > pages and 2 * was["copies"] <= was["pages"]:
            yield was["source"], f"now gives the same text for {copies:,} of its {pages:,} pages"
