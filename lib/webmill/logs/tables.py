"""What is kept of query logs. No table has a user, a time or a query that few users typed."""

import pyarrow as pa

from webmill.table import STRING, Table

SEARCHES = Table("searches", {"user": STRING, "time": STRING, "query": STRING}, scratch=True)
"""The lines of a log. A run on a store holds them only in memory."""

QUERIES = Table("queries", {"query": STRING, "users": pa.int64(), "sessions": pa.int64()})
"""In the order of the queries."""

RELATED_QUERIES = Table(
    "related_queries",
    {"query": STRING, "related": STRING, "sessions": pa.int64(), "confidence": pa.float64()},
)
"""A row for each rule query => related, in the order of the queries and then best first."""

LOG_STATE = Table("log_state", {"digest": STRING, "rows": pa.int64()}, internal=True)
"""One row: a hash of the files' dates, the settings and the code, and the rows that they gave."""
