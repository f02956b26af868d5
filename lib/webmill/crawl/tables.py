"""The crawl's tables. Those of the frontier are partitioned into buckets of registered domains."""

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
    ACTION = "action"
    """The target of a link whose text says that following it changes something."""
    LISTED = "listed"
    """A page that `crawl.directory` lists, wherever it is."""
    NEARBY = "nearby"
    """A page that a listed one links to on its own host."""
    EXAMPLE = "example"
    """A page that the user gave as an example of what is wanted. It widens no scope."""
    QUERY = "query"
    """A page of a site's search results."""


BEYOND_SCOPE = (Kind.LISTED, Kind.NEARBY)
LINKED = (Kind.PAGE, *BEYOND_SCOPE)
PARSED = (*LINKED, Kind.SEED, Kind.EXAMPLE)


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
_PLACE = {"url": STRING, "kind": STRING, "depth": pa.int32(), "via": STRING}
_REQUEST = _PLACE | {"hops": pa.int32()}

SEEDS = Table("seeds", {"url": STRING}, scratch=True)

SCOPE = Table("scope", {"url": STRING, "site": STRING, "is_named": pa.bool_()}, scratch=True)
"""The seeds that the user named, and where they redirect to. A row without a site widens no scope:
it only tells that the user named its host."""

# The frontier

DISCOVERED = Table(
    "discovered",
    _REQUEST
    | {"score": pa.float64(), "same_text": pa.int64(), "same_words": pa.int64()}
    | {"bucket": pa.int32()},
    optional=("via", "same_text", "same_words", "bucket"),
    scratch=True,
)
"""What a round's responses lead to. The hashes are of the page that holds the link."""

SEEN = Table(
    "seen",
    {"key": STRING, "score": pa.float64(), "depth": pa.int32(), "is_waiting": pa.bool_()},
    scratch=True,
)
"""Sorted runs of the URLs ever queued, and of the tallies for traps. A key's newest row counts."""

QUEUE = Table(
    "queue", _REQUEST | {"host": STRING, "lane": pa.int8(), "score": pa.float64()}, scratch=True
)
"""Runs of requests, each sorted by host, lane and falling score."""

HEADS = Table(
    "heads",
    {"host": STRING, "run": pa.int64(), "start": pa.int64(), "end": pa.int64()},
    scratch=True,
)
"""For each host and lane of each run of the queue, the rows that may still wait."""

MERGING_SEEN = replace(SEEN, name="merging_seen")
MERGING_QUEUE = replace(QUEUE, name="merging_queue")
"""The shortest runs, which this round rewrites as one with what it adds."""

DUE = Table("due", _REQUEST | {"attempts": pa.int32()}, scratch=True)
"""What the next round is to fetch, the most wanted first."""

_ROBOTS_REQUEST = pa.struct({"url": STRING, "hops": pa.int32(), "attempts": pa.int32()})
HOSTS = Table(
    "host_states",
    {"name": STRING}
    | dict.fromkeys(["robots", "refusals"], pa.map_(STRING, STRING))
    | {"robots_asked": pa.map_(STRING, _ROBOTS_REQUEST)}
    | dict.fromkeys(["robots_expiry", "delay", "latency", "quickest", "pace"], pa.float64())
    | dict.fromkeys(["last_request", "next_request"], pa.float64())
    | {"pause_cause": STRING, "is_late": pa.bool_(), "trouble": pa.int32(), "pages": pa.int64()},
    scratch=True,
)

# What came of the requests

_OUTCOME = {"state": STRING, "status": pa.int32(), "fetched_at": TIME, "reason": STRING}
CONTENT = dict.fromkeys(["location", "content_type", "directives", "headers"], STRING)
CONTENT |= {"body": BYTES}

BATCH_BYTES = 4 * MB
RESPONSES = Table(
    "responses",
    _REQUEST | _OUTCOME | CONTENT,
    optional=tuple(CONTENT),
    row_group_bytes=BATCH_BYTES,
)
"""Every answer, kept so that parsing again needs no fetch."""
LOOSE_RESPONSES = replace(RESPONSES, name="loose_responses", scratch=True)
"""Batches too small to be worth a file in the store, until enough have gathered."""
ROUND_RESPONSES = replace(RESPONSES, name="round_responses")

# What the next run needs to ask for a page again, and to follow it without parsing it.
_VISIT = {"etag": STRING, "last_modified": STRING, "canonical": STRING, "needs_script": pa.bool_()}
_VISIT |= dict.fromkeys(["body_hash", "same_text", "same_words"], pa.int64())

URLS = Table(
    "urls",
    _PLACE | _OUTCOME | {"location": STRING, "round": pa.int32()} | _VISIT,
    optional=("via", "status", "fetched_at", "reason", "location", "round", *_VISIT),
    repetitive=("kind", "via", "state", "reason"),
)
URL_LOG = replace(URLS, name="url_log", optional=(*URLS.optional, "kind", "depth"), scratch=True)
"""A later row overrules an earlier one. A row without a kind amends only the verdict."""

_COPY = _VISIT | {"directives": STRING, "part": pa.int64()}
COPIES = Table(
    "earlier_answers",
    {"url": STRING, "kind": STRING, "status": pa.int32(), "fetched_at": TIME, "changed_at": TIME}
    | _COPY
    | {"is_due": pa.bool_()},
    scratch=True,
)
"""The last run's answers that had content, in order of URL, with the part that holds each."""

UNCHANGED = Table(
    "unchanged",
    _REQUEST | _OUTCOME | _COPY | {"has_new_directives": pa.bool_()},
    optional=("has_new_directives",),
    scratch=True,
)
"""This round's requests for which a copy stands in."""

UNSTORED_RESPONSES = replace(LOOSE_RESPONSES, name="unstored_responses")
"""Those of forgotten pages, which are read only for their links."""

# What a crawl for a topic, a kind of page or a form's results adds

VERDICTS = Table(
    "verdicts",
    {"url": STRING, "score": pa.float64(), "threshold": pa.float64(), "reason": STRING},
    optional=("score", "threshold"),
    repetitive=("reason",),
)
"""How well each fetched page fits what is wanted, and the reason if it is not indexed."""

NAVIGATION = Table("navigation", {"pattern": STRING, "learnt_from": STRING})

PROBES = Table(
    "probes",
    {"number": pa.int32(), "query": STRING, "values": STRING, "url": STRING}
    | dict.fromkeys(["requests", "results", "new_results", "accepted"], pa.int32())
    | {"fault": STRING},
)
