"""The tables of termset mining."""

import pyarrow as pa

from webmill.table import STRING, Table

BASKETS = Table(
    "baskets",
    {"id": STRING, "terms": pa.large_list(STRING)},
    optional=("id",),
    repetitive=("terms",),
)
TERMSETS = Table(
    "termsets", {"terms": pa.large_list(STRING), "support": pa.int64()}, repetitive=("terms",)
)
