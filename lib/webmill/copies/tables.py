"""The tables of copies."""

import pyarrow as pa

from webmill.table import STRING, Table

COPIES = Table(
    "copies",
    {
        "id": STRING,
        "group_id": STRING,
        "group_size": pa.int64(),
        "exact_id": STRING,
        "resemblance": pa.float64(),
    },
    repetitive=("group_id",),
)
"""A row for each page that has a copy. A group is named after one of its pages, and so are those
in it with the very same main text."""

MATCHES = Table(
    "matches",
    {"id": STRING, "digest": pa.int64(), "joins": pa.int64(), "resemblance": pa.float64()},
    scratch=True,
)
"""A page, the digest of its main text, and that of a text in the same group."""

_SHARED = {"shared_pages": pa.int64(), "score": pa.float64()}
SITE_PAIRS = Table("site_pairs", {"one": STRING, "other": STRING} | _SHARED, scratch=True)
REPLICAS = Table(
    "replicas",
    {"site": STRING, "replica_of": STRING}
    | _SHARED
    | {"share": pa.float64(), "group_site": STRING},
)
"""A row for each site and a larger one that it mirrors. A group is named after its largest."""

GENEALOGY = Table(
    "genealogy", {"id": STRING, "kind": STRING, "parents": pa.int64()}, repetitive=("kind",)
)
PARENTS = Table(
    "parents",
    {"id": STRING, "parent": STRING, "shared_words": pa.int64()}
    | dict.fromkeys(["share", "resemblance"], pa.float64())
    | {"is_same_site": pa.bool_(), "parent_rank": pa.float64()},
    optional=("parent_rank",),
)
