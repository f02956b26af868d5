"""The tables of termset mining."""

import pyarrow as pa

from webmill.table import STRING, Table

WORDS = pa.large_list(STRING)

CANDIDATES = Table(
    "keyword_candidates",
    {"term": STRING, "word": STRING, "idf": pa.float64()}
    | dict.fromkeys(["is_function_word", "is_telling", "is_rare", "is_frequent"], pa.bool_()),
    internal=True,
)
"""The terms of more than a few pages, and what their words are good for."""
KEYWORDS = Table(
    "keywords",
    {"id": STRING, "words": WORDS, "weights": pa.large_list(pa.int32())},
    repetitive=("words", "weights"),
)
"""Each page's most telling words, best first, with their counts weighted by tags."""
BASKETS = Table(
    "baskets",
    {"id": STRING, "terms": WORDS},
    optional=("id",),
    repetitive=("terms",),
)
TERMSETS = Table("termsets", {"terms": WORDS, "support": pa.int64()}, repetitive=("terms",))
RULES = Table(
    "rules",
    {"antecedent": WORDS, "consequent": WORDS, "support": pa.int64()}
    | {"confidence": pa.float64(), "lift": pa.float64()},
    repetitive=("antecedent", "consequent"),
)
PHRASES = Table(
    "phrases",
    {"phrase": STRING, "terms": WORDS, "count": pa.int64(), "pages": pa.int64()}
    | {"pmi": pa.float64(), "score": pa.float64()},
)
