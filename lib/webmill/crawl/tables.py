"""The crawl's tables. All but `urls` are partitioned into buckets of registered domains."""

from dataclasses import replace
from enum import StrEnum

import pyarrow as pa

from webmill.section import MB
from webmill.table import BYTES, STRING, Table


class Kind(StrEnum):
    PAGE = "page"
    SEED = "seed"
    SITEMAP = "sitemap"
    ROBOTS = "robots"


class State(StrEnum):
    """What became of a URL."""

    FETCHED = "fetched"
    REDIRECTED = "redirected"
    FAILED = "failed"
    SKIPPED = "skipped"
    STALE = "stale"
    """It could not be had, so the previous run's copy stands in."""
    QUEUED = "queued"


TIME = pa.timestamp("ms", "UTC")
_REQUEST = {"url": STRING, "kind": STRING, "depth": pa.int32(), "hops": pa.int32()}

SEEDS = Table("seeds", {"url": STRING}, scratch=True)

SCOPE = Table("scope", {"url": STRING, "is_named": pa.bool_()}, scratch=True)
"""The seeds that the user named, and where they redirect to."""

DISCOVERED = Table("discovered", _REQUEST | {"bucket": pa.int32()}, scratch=True)

QUEUE = Table("queue", _REQUEST | {"attempts": pa.int32()}, scratch=True)

SEEN = Table("seen", {"url": STRING}, scratch=True)
"""Sorted runs of the URLs that need no second look."""
MERGING = replace(SEEN, name="merging")
"""The shortest runs, which this round rewrites as one with what it adds."""

HOSTS = Table(
    "hosts",
    {
        "origin": STRING,
        "robots": STRING,
        "refusal": STRING,
        "next_request": pa.float64(),
        "failures": pa.int32(),
    },
    scratch=True,
)

_OUTCOME = {"state": STRING, "status": pa.int32(), "fetched_at": TIME, "reason": STRING}
_CONTENT = dict.fromkeys(["location", "content_type", "directives", "headers"], STRING)
_CONTENT |= {"body": BYTES}

RESPONSES = Table("responses", _REQUEST | _OUTCOME | _CONTENT, row_group_bytes=1 * MB)
"""Every answer, kept so that parsing again needs no fetch."""
ROUND_RESPONSES = replace(RESPONSES, name="round_responses")
EARLIER_RESPONSES = replace(RESPONSES, name="earlier_responses")

URLS = Table(
    "urls",
    {"url": STRING, "depth": pa.int32()} | _OUTCOME,
    optional=("status", "fetched_at", "reason"),
    repetitive=("state", "reason"),
)
URL_LOG = replace(URLS, name="url_log", scratch=True)
