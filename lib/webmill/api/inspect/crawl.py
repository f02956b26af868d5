"""How the crawl went, and which links are broken. The SQL here is fixed."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from webmill.api.reader import View
from webmill.crawl.scope import OUT_OF_SCOPE
from webmill.store.parts import read_schema

MAX_HOSTS = 100

TALLY = """
    count(*) filter (state = 'fetched') as fetched,
    count(*) filter (state = 'redirected') as redirected,
    count(*) filter (state in ('failed', 'stale')) as failed,
    count(*) filter (state in ('skipped', 'queued')) as skipped
"""
IN_SCOPE = f"(select * from urls where reason is distinct from '{OUT_OF_SCOPE}')"
HOST = "regexp_extract(url, '//([^/]*)', 1)"
HOSTS = f"""
    select {HOST} as name, {TALLY} from {IN_SCOPE}
    group by name order by fetched desc, count(*) desc, name limit {MAX_HOSTS}
"""
REASONS = """
    select 'crawl' as job, state, reason, count(*) as count, min(url) as example
    from urls where reason is not null group by state, reason
    union all
    select job, 'skipped', reason, count(*), min(item) from skipped group by job, reason
    order by count desc, reason, state, job
"""
FAILED = """
    select source, url, anchor, status, reason from links join urls on target = url
    where state = 'failed' and not is_internal
"""
# A file's links to its neighbours name them by id. One that was left out, or lies in a folder that
# was, is not missing.
DANGLING = r"""
    with loose as (
        select source, target, anchor from links join addresses on source = id
        where not is_internal and regexp_matches(url, '^(file|s3):')
            and regexp_matches(target, '^[^:]*\.(html?|md|pdf)$', 'i')
    ), steps as (select target, unnest(string_split(target, '/')) as step from loose)
    select source, target, anchor, null, 'no such page' from loose where target not in
        (select target from steps semi join skipped on step = parse_filename(item))
"""
BROKEN = f"""
    select url, status, reason, count(distinct source) as pages,
        min(source) as source, arg_min(anchor, (source, anchor)) as anchor
    from (({FAILED}) union all ({DANGLING}))
    group by url, status, reason order by pages desc, url
"""


@dataclass(frozen=True)
class Tally:
    """What became of the URLs of a round, a depth or a host. Those out of scope do not count."""

    name: str
    fetched: int
    redirected: int
    failed: int
    """Those for which an earlier copy stands in are among them."""
    skipped: int

    @property
    def urls(self) -> int:
        return self.fetched + self.redirected + self.failed + self.skipped


@dataclass(frozen=True)
class Reason:
    job: str
    state: str
    reason: str
    count: int
    example: str


@dataclass(frozen=True)
class CrawlSummary:
    total: Tally
    out_of_scope: int
    rounds: list[Tally]
    depths: list[Tally]
    host_count: int
    hosts: list[Tally]
    """The 100 with most pages."""
    reasons: list[Reason]
    """Why URLs, files and records failed or were left out."""


@dataclass(frozen=True)
class BrokenLink:
    url: str
    """In a folder, the id that the page would have."""
    status: int | None
    reason: str | None
    pages: int
    """How many pages link to it."""
    source: str
    anchor: str | None
    """The first of those pages, and its link's text."""


def crawl_summary(view: View) -> CrawlSummary:
    def rows(query: str) -> list[dict[str, Any]]:
        return list(view.sql(query).to_pylist())

    def by(column: str) -> list[Tally]:
        if column not in read_schema(view.folder, view.snapshot.tables["urls"][0]).names:
            return []
        grouped = f"from {IN_SCOPE} where {column} is not null group by {column} order by {column}"
        return [Tally(**row) for row in rows(f"select {column}::text as name, {TALLY} {grouped}")]

    hosts = f"count(distinct {HOST}) as hosts"
    [total] = rows(f"select 'all' as name, {TALLY}, {hosts} from {IN_SCOPE}")
    return CrawlSummary(
        host_count=total.pop("hosts"),
        total=Tally(**total),
        out_of_scope=view.snapshot.rows("urls") - Tally(**total).urls,
        rounds=by("round"),
        depths=by("depth"),
        hosts=[Tally(**row) for row in rows(HOSTS)],
        reasons=[Reason(**row) for row in rows(REASONS)],
    )


def broken_links(view: View) -> pa.Table:
    return view.sql(BROKEN)
