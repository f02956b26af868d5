"""Ask again for what an earlier run fetched, and tell whether its copy still stands."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from webmill.arrays import Column, numbers
from webmill.crawl.columns import rows_for, with_columns
from webmill.crawl.messages import NOT_MODIFIED, Response, milliseconds, response_rows
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import PARSED, UNCHANGED, Kind, State
from webmill.kernel import Array
from webmill.table import STRING

DAY = 24 * 3600 * 1000
VALIDATORS = {
    "etag": ("ETag", "If-None-Match"),
    "last_modified": ("Last-Modified", "If-Modified-Since"),
}


def body_hash(body: bytes, content_type: str | None, directives: str | None) -> int:
    return xxh3_64_intdigest(body, xxh3_64_intdigest(f"{content_type} {directives}".encode())) >> 1


def are_pages(responses: pa.Table) -> Column:
    is_parsed = pc.is_in(responses["kind"], pa.array(PARSED, STRING))
    return pc.and_(is_parsed, responses["body"].is_valid())


def validators(responses: pa.Table) -> dict[str, Column]:
    headers = pc.if_else(are_pages(responses), responses["headers"], None)
    return {
        column: pc.struct_field(pc.extract_regex(headers, rf"(?im)^{name}: (?P<v>[ -~]+)$"), "v")
        for column, (name, _) in VALIDATORS.items()
    }


def conditions(copies: pa.Table) -> dict[str, dict[str, str] | None]:
    """The headers that ask for each of these URLs only if it has changed, or None not to ask."""
    conditional = copies.filter(_are_conditional(copies))
    headers: dict[str, dict[str, str]] = {url: {} for url in conditional["url"].to_pylist()}
    for column, (_, name) in VALIDATORS.items():
        for sent, value in zip(headers.values(), conditional[column].to_pylist(), strict=True):
            if value:
                sent[name] = value
    return headers | dict.fromkeys(copies["url"].filter(pc.invert(copies["is_due"])).to_pylist())


def sort_out(
    responses: Sequence[Response], known: pa.Table, settings: CrawlSettings
) -> tuple[pa.Table, pa.Table]:
    """The responses that are news, and as rows of `UNCHANGED` the copies that stand for others."""
    rows = response_rows(responses)
    if not len(known):
        return rows, UNCHANGED.empty()
    marked, copies = with_columns(rows, **validators(rows)), rows_for(rows["url"], known)
    is_outage = np.array([one.is_outage for one in responses], bool)
    hashes = [
        body_hash(one.body or b"", one.content_type, one.directives) if one.is_page else None
        for one in responses
    ]
    oldest = milliseconds() - settings.outage_days * DAY
    is_stale = is_outage & _holds(pc.greater(copies["fetched_at"].cast(pa.int64()), oldest))
    is_unasked = _holds(pc.equal(marked["state"], State.QUEUED.value))
    is_confirmed = _holds(pc.equal(marked["status"], NOT_MODIFIED)) & _are_conditional(copies)
    is_same = _holds(pc.equal(pa.array(hashes, pa.int64()), copies["body_hash"]))

    def renewed(where: Array, *names: str) -> dict[str, Column]:
        return {name: pc.if_else(where, marked[name], copies[name]) for name in names}

    unchanged = with_columns(
        copies,
        **{name: marked[name] for name in ("url", "depth", "via", "hops")},
        **renewed(~_holds(pc.equal(copies["kind"], Kind.SITEMAP.value)), "kind"),
        **renewed(is_confirmed | is_same, "fetched_at", "directives"),
        **renewed(is_same, *VALIDATORS),
        state=pc.if_else(is_stale, State.STALE.value, State.FETCHED.value),
        reason=pc.if_else(is_stale, marked["reason"], None),
        has_new_directives=is_confirmed & _have_directives(marked),
    )
    stands = is_stale | is_unasked | is_confirmed | is_same
    fresh = rows.filter(~stands) if stands.any() else rows
    return fresh, UNCHANGED.conform(unchanged).filter(stands)


def most_overdue(copies: pa.Table, budget: int | None) -> Array:
    """Which copies to ask for again. A page is overdue by the time since it was checked, over the
    time for which it had then stayed the same."""
    if budget is None:
        return np.ones(len(copies), bool)
    is_due = numbers(copies["body_hash"].is_null())  # redirects and sitemaps always are
    checked = numbers(copies["fetched_at"].cast(pa.int64()))
    steady = checked - numbers(copies["changed_at"].cast(pa.int64()))
    overdue = (milliseconds() - checked) / (np.maximum(steady, 0) + 1)
    pages = np.flatnonzero(~is_due)
    is_due[pages[np.argsort(-overdue[pages], kind="stable")[:budget]]] = True
    return is_due


def _are_conditional(copies: pa.Table) -> Array:
    """A 304 need not repeat X-Robots-Tag or Refresh, so a page that had one is asked for whole."""
    has_validator = pc.or_(*(copies[column].is_valid() for column in VALIDATORS))
    return np.asarray(numbers(has_validator) & ~_have_directives(copies))


def _have_directives(rows: pa.Table) -> Array:
    return _holds(pc.not_equal(rows["directives"], ""))


def _holds(condition: Column) -> Array:
    return numbers(condition.fill_null(False))
