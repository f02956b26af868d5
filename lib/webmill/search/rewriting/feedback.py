"""Learn from pages what else to look for: for --expand, and for more like this."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from webmill.arrays import encode, owners
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.section import KB
from webmill.table import STRING
from webmill.text.analyser import stem_spans, tokenise_texts

READ_BYTES = 32 * KB  # of each page: enough to tell what it is about
CANDIDATES = 100  # the commonest words, whose rarity is then looked up
NEIGHBOURS = 5

Df = Callable[[Sequence[str]], Array]


class Bags(NamedTuple):
    counts: sparse.csr_array
    """Pages by terms."""
    words: list[str]
    """A spelling of each term."""


def bags_of(index: Index, pages: Array, stop_words: frozenset[str]) -> Bags:
    """Count the terms of each page's title and main text. It needs no forward index."""
    texts = [
        f"{index.pages.heading(page)[1]}\n"
        + index.main_text(page)[:READ_BYTES].to_pybytes().decode(errors="ignore")
        for page in pages.tolist()
    ]
    tokens = tokenise_texts(texts, is_query=True)
    tokens, stems = stem_spans(tokens, index.page_stemmers[pages], index.stemmers)
    term_of, terms = encode(pa.array(stems, STRING))
    is_telling = np.array([w not in stop_words and not w.isdigit() for w in tokens.words], bool)
    kept = is_telling[tokens.spelling]
    cells = owners(tokens.offsets)[kept], term_of[tokens.spelling[kept]]
    counts = sparse.csr_array((np.ones(kept.sum()), cells), shape=(len(pages), len(terms)))
    by_use = np.lexsort((-tokens.uses * is_telling, term_of))
    commonest = by_use[term_of[by_use].searchsorted(np.arange(len(terms)))]
    return Bags(counts, [tokens.words[n] for n in commonest.tolist()])


def telling_words(
    index: Index, bags: Bags, trust: Array, df_of: Df, count: int
) -> list[tuple[str, float]]:
    """RM3's words, weighted by idf as well, with weights that add up to 1."""
    shares = (trust / np.maximum(bags.counts.sum(axis=1), 1)) @ bags.counts
    common = np.argsort(-shares, kind="stable")[: max(CANDIDATES, 2 * count)]
    df = df_of([bags.words[term] for term in common])
    worth = shares[common] * index.idf(df) * (df > 1)  # a word of one page leads to no other
    best = np.argsort(-worth, kind="stable")[: min(count, int(np.count_nonzero(worth)))]
    return [(bags.words[common[n]], float(worth[n] / worth[best].sum())) for n in best]


def neighbours_scores(bags: Bags, scores: Array) -> Array:
    """For each page, the mean score of those most like it. Relevant pages tend to be alike."""
    vectors = bags.counts.copy()
    df = np.bincount(vectors.indices, minlength=vectors.shape[1])
    idf = np.log((len(scores) + 1) / (df + 0.5))  # what tells these pages apart
    vectors.data = (1 + np.log(vectors.data)) * idf[vectors.indices]
    products = (vectors @ vectors.T).toarray()
    norms = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    cosines = products / norms / norms[:, None]
    np.fill_diagonal(cosines, 0)
    least = np.sort(cosines, axis=1)[:, -min(NEIGHBOURS, len(scores)), None]
    near = np.where(cosines >= least, cosines, 0)
    return np.asarray(near @ scores / np.maximum(near.sum(axis=1), 1e-12))
