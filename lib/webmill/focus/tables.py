"""What the policies remember from round to round. None of it outlives the run."""

import pyarrow as pa

from webmill.crawl.tables import DISCOVERED
from webmill.index.tables import DOCUMENTS
from webmill.table import STRING, Table

EXAMPLES = Table(
    "example_pages",
    {**DOCUMENTS.only("id", "title", "text", "blocks", "boxes").columns, "is_counter": pa.bool_()},
    scratch=True,
)

# A focused crawl

TOPIC_TERMS = Table(
    "topic_terms", {"example": pa.int32(), "term": STRING, "count": pa.int32()}, scratch=True
)
FREQUENCIES = Table("frequencies", {"pages": pa.int32()}, scratch=True)
"""How many pages hold a term, by its hash. The last row counts all the pages."""
NEW_FREQUENCIES = Table("new_frequencies", {"row": pa.int32(), "pages": pa.int32()}, scratch=True)

SCORED = Table(
    "scored",
    {
        "url": STRING,
        "via": STRING,
        "score": pa.float64(),
        "is_relevant": pa.bool_(),
        "meal": pa.float64(),
    }
    | {"links": pa.large_list(pa.struct({"key": pa.int64(), "label": pa.float64()}))},
    scratch=True,
)
"""A round's pages. A link is the hash of its target, and the score of its anchor and context."""

_HERITAGE = {"key": pa.int64(), "tunnel": pa.int32(), "energy": pa.float64()}
TAKEN = Table("taken", _HERITAGE, scratch=True)
"""The URLs that were passed to the queue, in the order of their hashes."""
CANDIDATES = Table(
    "candidates",
    {**DISCOVERED.columns, **_HERITAGE}
    | dict.fromkeys(["votes", "voters", "best_vote", "label"], pa.float64()),
    scratch=True,
)
"""The URLs that wait, in the same order, with what the links to each have told of it."""

# A structure-driven crawl

LIKENESS = Table("likeness", {"url": STRING, "likeness": pa.float64()}, scratch=True)
SITE_MAP = Table("site_map", {"url": STRING, "links": pa.large_list(STRING)}, scratch=True)
"""Where each page or redirect leads."""

# A hidden-web crawl

SESSION = Table("session", {"json": STRING}, scratch=True)
HITS = Table("result_hits", {"url": STRING, "probe": pa.int32()}, scratch=True)
"""Each result of each search, in the order in which they were listed."""
_COUNTS = {"counts": pa.large_list(pa.int32())}
NEW_RESULTS = Table(
    "new_results",
    {"url": STRING, "is_filed": pa.bool_(), "words": pa.large_list(STRING)} | _COUNTS,
    scratch=True,
)
"""The pages fetched since the last choice of terms, by the URL under which they were listed."""
WORDS = Table("hidden_words", {"word": STRING}, scratch=True)
RESULTS = Table(
    "results",
    {"url": STRING, "is_accepted": pa.bool_(), "words": pa.large_list(pa.int32())} | _COUNTS,
    scratch=True,
)
"""The examples and then the earlier pages. A word is its row in `hidden_words`."""
