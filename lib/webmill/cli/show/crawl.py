"""Print how the crawl went, and the broken links."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from webmill.api.units import counted
from webmill.cli.columns import print_columns, print_section, shortened
from webmill.cli.text import print_line

if TYPE_CHECKING:
    from webmill.api.inspect.crawl import BrokenLink, CrawlSummary


def print_crawl(summary: "CrawlSummary") -> None:
    total, states = summary.total, ["fetched", "redirected", "failed", "skipped"]
    counts = ", ".join(f"{getattr(total, state):,} {state}" for state in states)
    print_line(f"{counted(summary.host_count, 'host')}: {counts}")
    groups = {"round": summary.rounds, "depth": summary.depths, "host": summary.hosts}
    for heading, tallies in groups.items():
        rows = ([t.name, *(f"{getattr(t, state):,}" for state in states)] for t in tallies)
        print_section([heading, *states], rows, 1)
    reasons = ([r.reason, r.state, shortened(r.example), f"{r.count:,}"] for r in summary.reasons)
    print_section(["reason", "state", "such as", "count"], reasons, 3)


def print_broken_links(links: Sequence["BrokenLink"]) -> None:
    rows = [[link.url, link.reason or "", link.source, f"{link.pages:,}"] for link in links]
    if rows:
        heading = ["broken link", "reason", "first linked from", "pages"]
        print_columns([heading, *rows], numbers_from=3)
    else:
        print("No link is broken.")
