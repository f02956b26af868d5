"""What `webmill inspect` prints for people. All that comes from a store passes `one_line`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from webmill.api.units import cell, counted, duration, size
from webmill.cli.columns import print_columns
from webmill.cli.text import one_line

if TYPE_CHECKING:
    from webmill.api.inspect.crawl import BrokenLink, CrawlSummary
    from webmill.api.inspect.laws import Laws
    from webmill.api.inspect.overview import Overview, TableSummary
    from webmill.api.inspect.page import PageDetails
    from webmill.api.inspect.postings import TermPostings
    from webmill.tabular.layout import Layout

MAX_LISTED, MAX_POSITIONS, CELL_WIDTH = 12, 8, 100
BITS = {
    "document": "document_bits",
    "count": "count_bits",
    "position": "position_bits",
    "posting": "bits_per_posting",
    "after zstd": "compressed_bits_per_posting",
}


def overview(store: "Overview") -> None:
    _say(f"{store.store}: {counted(store.pages, 'page')}, {size(store.bytes)}")
    made = f"{store.action} at {store.started:%Y-%m-%d %H:%M} UTC, {duration(store.seconds)}"
    counts = {"added": store.added, "changed": store.changed, "removed": store.removed}
    changes = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    _say(f"Snapshot {store.snapshot} ({made}){changes and ': '}{changes}")
    more = len(store.sources) - MAX_LISTED
    _say(f"Sources: {', '.join(store.sources[:MAX_LISTED])}" + f" and {more:,} more" * (more > 0))
    if store.settings:
        _say(f"Settings: {', '.join(f'{key}={cell(v)}' for key, v in store.settings.items())}")
    print()
    tables([table for table in store.tables if not table.is_internal])
    internal = [table.bytes for table in store.tables if table.is_internal]
    _say(f"and {len(internal)} internal tables, {size(sum(internal))}: webmill inspect tables")
    jobs = (
        [job.job, "unchanged" if job.unchanged else duration(job.seconds)] for job in store.jobs
    )
    _section(["job", "time"], jobs, 1)
    skipped = (
        [reason, job.job, f"{count:,}"]
        for job in store.jobs
        for reason, count in job.skipped.items()
    )
    _section(["failed or left out", "job", "count"], skipped, 2)
    _section(["needs attention"], ([alert] for alert in store.alerts))


def tables(listed: Sequence["TableSummary"]) -> None:
    rows = [[t.table, t.job or "", f"{t.rows:,}", f"{t.files:,}", size(t.bytes)] for t in listed]
    print_columns([["table", "job", "rows", "files", "size"], *rows], numbers_from=2)


def layout(table: "Layout") -> None:
    files = counted(len(table.partitions), "file")
    _say(f"{counted(table.rows, 'row')} in {files}, {size(table.bytes)}")
    _say(f"Compression {table.compression:.1f}×; skew {table.skew:.2f} (largest file over mean)")
    columns = (
        [c.name, c.type, " ".join(c.codecs).lower(), size(c.bytes), size(c.uncompressed_bytes)]
        for c in table.columns
    )
    _section(["column", "type", "codec", "size", "uncompressed"], columns, 3)
    largest = sorted(table.partitions, key=lambda partition: -partition.rows)[:MAX_LISTED]
    partitions = (
        [p.file.rpartition("/")[2], f"{p.rows:,}", f"{p.row_groups:,}", size(p.bytes)]
        for p in table.partitions
        if p in largest
    )
    heading = "file" if len(largest) == len(table.partitions) else "largest files"
    _section([heading, "rows", "row groups", "size"], partitions, 1)
    for number, row in enumerate(table.sample, 1):
        _section([f"row {number}", ""], ([name, _cut(cell(value))] for name, value in row.items()))


def postings(term: "TermPostings") -> None:
    sizes = ", ".join(f"{name} {size(count)}" for name, count in term.bytes.items())
    _say(f"{term.term}: {counted(term.df, 'page')} in {counted(term.segments, 'segment')}; {sizes}")
    rows = (
        [
            *map(str, (p.segment, p.document, f"+{p.gap}")),
            ", ".join(f"{field} {count}" for field, count in p.fields.items()),
            _first(map(str, p.positions)),
            _first(f"+{gap}" for gap in p.position_gaps),
            p.id,
        ]
        for p in term.postings
    )
    _section(["segment", "document", "gap", "counts", "positions", "their gaps", "id"], rows)


def page(details: "PageDetails") -> None:
    rank = f"{details.pagerank:.3g}, number {details.rank:,}" if details.pagerank else None
    facts = {"id": details.id, "url": details.url, "title": details.title}
    facts |= {"language": details.language, "PageRank": rank, "text": _cut(details.main_text)}
    filed = (f"{one.category} ({one.score:.2f})" for one in details.categories)
    facts |= {"categories": ", ".join(filed), "keywords": ", ".join(details.keywords)}
    print_columns([[name, value] for name, value in facts.items() if value])
    copies = ([c.id, "identical" if c.is_exact else "nearly the same"] for c in details.copies)
    _section(["copies", ""], copies)
    terms = (
        [t.word, t.term, f"{t.count:,}", f"{t.df:,}", f"{t.weight:.2f}"] for t in details.terms
    )
    _section([counted(details.term_count, "word"), "term", "count", "pages", "weight"], terms, 2)
    for heading, links in (
        (f"links to {counted(details.outlink_count, 'page')}", details.outlinks),
        (f"linked from {counted(details.inlink_count, 'page')}", details.inlinks),
    ):
        _section([heading, "anchor"], ([link.page, _cut(link.anchor or "")] for link in links))


def laws(found: "Laws") -> None:
    _say(f"{counted(found.tokens, 'token')} and {counted(found.terms, 'term')}")
    _say(f"{found.singletons:,} terms occur once, and {found.half:,} make up half of the text")
    for name, law, formula in (
        ("Zipf", found.zipf, "count = {0.constant:,.0f} / rank^{0.exponent:.3f}"),
        ("Heaps", found.heaps, "terms = {0.constant:.3g} * tokens^{0.exponent:.3f}"),
    ):
        fit = f"{formula.format(law)}, R² {law.r_squared:.3f}" if law else "too little text"
        _say(f"{name}: {fit}")
    words = (
        [w.word, f"{w.count:,}", f"{w.count / found.tokens:.2%}", f"{w.pages:,}"]
        for w in found.commonest
    )
    _section(["word", "count", "share", "pages"], words, 1)


def crawl(summary: "CrawlSummary") -> None:
    total, states = summary.total, ["fetched", "redirected", "failed", "skipped"]
    counts = ", ".join(f"{getattr(total, state):,} {state}" for state in states)
    _say(f"{counted(summary.host_count, 'host')}: {counts}")
    groups = {"round": summary.rounds, "depth": summary.depths, "host": summary.hosts}
    for heading, tallies in groups.items():
        rows = ([t.name, *(f"{getattr(t, state):,}" for state in states)] for t in tallies)
        _section([heading, *states], rows, 1)
    reasons = ([r.reason, r.state, _cut(r.example), f"{r.count:,}"] for r in summary.reasons)
    _section(["reason", "state", "such as", "count"], reasons, 3)


def broken_links(links: Sequence["BrokenLink"]) -> None:
    rows = [[link.url, link.reason or "", link.source, f"{link.pages:,}"] for link in links]
    heading = ["broken link", "reason", "first linked from", "pages"]
    print_columns([heading, *rows], numbers_from=3) if rows else print("No link is broken.")


def codecs(rows: Sequence[dict[str, Any]]) -> None:
    lines = [
        [
            row["codec"] + " (in use)" * row["in_use"],
            *("-" if row[key] is None else f"{row[key]:.2f}" for key in BITS.values()),
            f"{row['values_per_second'] / 1e6:,.0f}",
        ]
        for row in rows
    ]
    print_columns([["bits for each", *BITS, "decoded, M values/s"], *lines], numbers_from=1)
    _say(
        "From {postings:,} postings, in {sampled_segments} of {segments} segments.".format(
            **rows[0]
        )
    )


def _say(line: str) -> None:
    print(one_line(line))


def _section(heading: list[str], rows: Iterable[list[str]], numbers: int | None = None) -> None:
    if listed := list(rows):
        print()
        print_columns([heading, *listed], numbers_from=numbers)


def _first(values: Iterable[str]) -> str:
    listed = list(values)
    return " ".join(listed[:MAX_POSITIONS]) + " …" * (len(listed) > MAX_POSITIONS)


def _cut(text: str) -> str:
    return text if len(text) <= CELL_WIDTH else f"{text[: CELL_WIDTH - 1]}…"
