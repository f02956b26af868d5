"""The tables of categories: what the user says, what is learnt from it, and the result."""

from dataclasses import replace

import pyarrow as pa

from webmill.table import STRING, Table

NO_CATEGORY = "-"
"""The label of a page that belongs nowhere. Pages like it stay unfiled."""

LABELS = Table(
    "labels",
    {"id": STRING, "url": STRING, "category": STRING},
    optional=("url",),
    repetitive=("category",),
)
"""A row for each category that the user gave a page of the store."""

TAXONOMY = Table(
    "taxonomy",
    {"category": STRING, "parents": pa.large_list(STRING), "aliases": pa.large_list(STRING)},
)
"""`aliases` are the paths of the symbolic links to a category, whose holders are parents too."""

CATEGORY_NAMES = Table("category_names", {"category": STRING, "language": STRING, "name": STRING})

GIVEN_LABELS = Table("given_labels", {"page": STRING, "category": STRING})
GIVEN_TAXONOMY = replace(TAXONOMY, name="given_taxonomy")
GIVEN_NAMES = replace(CATEGORY_NAMES, name="given_names")
"""The user's files as they were read for this run. A page is named by its id or its URL."""

CATEGORIES = Table(
    "categories",
    {
        "id": STRING,
        "category": STRING,
        "score": pa.float64(),
        "rank": pa.int32(),
        "labelled": pa.bool_(),
    },
    repetitive=("category",),
)
"""A part for each segment, in the order of id and rank."""

MODEL_KEYS = Table(
    "category_keys",
    {"kind": STRING, "key": STRING},
    internal=True,
    repetitive=("kind",),
    compression="lz4",
)
"""The features, categories and examples that the model's rows and columns stand for, in order."""

MODEL = Table(
    "category_model",
    {
        "matrix": STRING,
        "width": pa.int64(),
        "columns": pa.large_list(pa.int32()),
        "values": pa.large_list(pa.float32()),
    },
    internal=True,
    repetitive=("matrix",),
    compression="lz4",
)
"""A row for each row of each of the model's sparse matrices."""

CATEGORY_TERMS = Table(
    "category_terms",
    {"category": STRING, "term": STRING, "weight": pa.float64()},
    repetitive=("category",),
)
"""Each category's description: its heaviest terms."""
