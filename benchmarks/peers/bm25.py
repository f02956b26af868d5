"""Two BM25 engines, bm25s and PISA, indexed with the terms that webmill would find."""

import hashlib
import re
from collections import Counter
from functools import cache
from importlib.metadata import version
from pathlib import Path

import bm25s
import numpy as np
import pandas as pd
import Stemmer
from pyterrier_pisa import PisaIndex

from benchmarks import corpus

K1, B = 1.2, 0.75
WORD = re.compile(r"[^\W_]+")
stem = cache(Stemmer.Stemmer("english", 0).stemWord)  # quicker than the stemmer's own cache


def analyse(text: str) -> list[str]:
    return list(map(stem, WORD.findall(text.lower())))


def build_indexes(documents: dict[str, str]) -> Path:
    """Return a folder with both indexes. It takes minutes, so it is kept for the same input."""
    digest = hashlib.sha256(f"{K1} {B} {WORD} {version('bm25s')}".encode())
    for name, text in documents.items():
        digest.update(f"{name}\0{text}\0".encode())
    folder = corpus.WORK / f"bm25-{digest.hexdigest()[:16]}"
    if not folder.exists():
        with corpus.scratch() as parent:
            unfinished = parent / folder.name
            terms = [analyse(text) for text in documents.values()]
            Bm25s.build(terms, unfinished)
            Pisa.build(terms, unfinished)
            unfinished.rename(folder)
    return folder


class Bm25s:
    """Adds up precomputed scores of every posting. Results are document numbers."""

    @staticmethod
    def build(terms: list[list[str]], folder: Path) -> None:
        engine = bm25s.BM25(k1=K1, b=B, method="lucene", backend="numba")
        engine.index(terms, show_progress=False)
        engine.save(folder / "bm25s", show_progress=False)

    def __init__(self, folder: Path, k: int) -> None:
        self.engine = bm25s.BM25.load(folder / "bm25s", show_progress=False)
        self.k = k

    def search(self, queries: list[str]) -> np.ndarray:
        terms = [analyse(query) for query in queries]
        return self.engine.retrieve(terms, k=self.k, n_threads=1, show_progress=False).documents

    def score_all(self, query: str) -> np.ndarray:
        return self.engine.get_scores(analyse(query))


class Pisa:
    """Skips postings that cannot reach the top k. Results hold document numbers as strings."""

    ALGORITHMS = ("maxscore", "block_max_maxscore", "block_max_wand", "wand")

    @staticmethod
    def build(terms: list[list[str]], folder: Path) -> None:
        rows = ({"docno": str(number), "toks": Counter(t)} for number, t in enumerate(terms))
        PisaIndex(str(folder / "pisa"), stemmer="none").toks_indexer(scale=1).index(rows)

    def __init__(self, folder: Path, k: int, algorithm: str) -> None:
        # None of QMX, StreamVByte and varint-G8IU beats SIMD-BP128. Precomputed impacts are
        # rounded, so they would not be exact.
        index = PisaIndex(str(folder / "pisa"), stops="none", index_encoding="block_simdbp")
        self.engine = index.bm25(K1, B, k, threads=1, query_algorithm=algorithm, toks_scale=1)

    def search(self, queries: list[str]) -> pd.DataFrame:
        terms = [dict.fromkeys(analyse(query), 1) for query in queries]
        return self.engine.transform(pd.DataFrame({"qid": range(len(terms)), "query_toks": terms}))
