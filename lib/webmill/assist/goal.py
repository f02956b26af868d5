"""What a reading plan starts from: the concept's terms and best hits, and what is known."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import pyarrow as pa

from webmill.assist.beam import GOAL_WEIGHT, Node
from webmill.assist.contents import telling
from webmill.errors import UsageError
from webmill.search.index import Index
from webmill.search.request import Request
from webmill.search.searcher import Searcher
from webmill.table import STRING
from webmill.text.analyser import terms_of, tokenise_texts
from webmill.text.languages import language_codes

MAX_CONCEPT_WORDS, GOAL_HITS = 32, 10


class Goal(NamedTuple):
    concept: str
    words: dict[str, str]
    """Those to be explained, by their terms."""
    hits: dict[int, float]
    known: set[str]

    @property
    def start(self) -> Node:
        return Node((), dict.fromkeys(self.words, GOAL_WEIGHT))


def goal_of(searcher: Searcher, concept: str, known_words: Sequence[str]) -> Goal:
    if len(words := _words([concept])) > MAX_CONCEPT_WORDS:
        raise UsageError(f"a concept may have up to {MAX_CONCEPT_WORDS} words")
    joined = _words(["".join(words)])  # "buffered reader" may be BufferedReader
    if len(joined) == 1 < len(words) and best_pages(searcher, [f'title:"{joined[0]}"'], 1)[0]:
        words = joined
    stemmers = searcher.index.stemmers
    known = {term for name in stemmers for term in terms_of(_words(known_words), name)}
    [hits] = best_pages(searcher, [" ".join(words)], GOAL_HITS, operators=False)
    spelt = _terms(words, searcher.index, next(iter(hits), None))
    unknown = {term: word for term, word in spelt.items() if term not in known}
    return Goal(concept, unknown or spelt, hits, known)


def best_pages(
    searcher: Searcher, queries: list[str], k: int, operators: bool = True
) -> list[dict[int, float]]:
    """Each query's hits with their scores, best first."""
    pages, scores = searcher.rank(queries, Request(k), operators)
    rows = zip(pages.tolist(), scores.tolist(), strict=True)
    return [{page: score for page, score in zip(*row, strict=True) if score} for row in rows]


def _words(texts: Sequence[str]) -> list[str]:
    tokens = tokenise_texts(texts, is_query=True)
    return [tokens.words[n] for n in tokens.spelling.tolist()]


def _terms(words: list[str], index: Index, best_hit: int | None) -> dict[str, str]:
    """The telling words by their terms. A concept is in the language of its best hit."""
    if best_hit is None:
        return dict(zip(words, words, strict=True))
    [language] = language_codes(index.languages.take([best_hit]), index.text_settings).to_pylist()
    words = list(compress(words, telling(pa.array(words, STRING), language)))
    terms = terms_of(words, index.stemmers[index.page_stemmers[best_hit]])
    return dict(zip(terms, words, strict=True))
