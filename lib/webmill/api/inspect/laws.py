"""The statistics of a collection's words."""

from dataclasses import dataclass

import numpy as np

from webmill.api.reader import View
from webmill.index.tables import PAGES, VOCABULARY
from webmill.text.laws import Law, heaps, zipf

COMMONEST = 20


@dataclass(frozen=True)
class WordCount:
    word: str
    count: int
    pages: int


@dataclass(frozen=True)
class Laws:
    tokens: int
    terms: int
    singletons: int
    """The terms that occur once."""
    half: int
    """How many of the commonest terms make up half of the text."""
    zipf: Law | None
    heaps: Law | None
    """A law is None if there is too little text to fit it."""
    commonest: list[WordCount]


def laws(view: View) -> Laws:
    rows = view.read(VOCABULARY.only("word", "count", "df"))
    counts, df = rows["count"].to_numpy(), rows["df"].to_numpy()
    order, tokens = np.argsort(-counts, kind="stable"), int(counts.sum())
    commonest = rows.take(order[:COMMONEST]).to_pylist()
    return Laws(
        tokens=tokens,
        terms=len(rows),
        singletons=int(np.count_nonzero(counts == 1)),
        half=int(np.cumsum(counts[order]).searchsorted(tokens / 2)) + bool(tokens),
        zipf=zipf(counts),
        heaps=heaps(df, tokens, view.snapshot.rows(PAGES.name)),
        commonest=[WordCount(row["word"], row["count"], row["df"]) for row in commonest],
    )
