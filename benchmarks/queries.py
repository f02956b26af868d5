"""Draw queries from the titles and headings of real sites."""

import random
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from benchmarks import corpus
from benchmarks.peers.bm25 import WORD, analyse

MAX_TERMS = 8


def draw(sites: Iterable[str]) -> list[str]:
    """Return queries in a seeded random order, no two of them with the same terms.

    Engines differ on accents and on a term given twice, so queries with either are left out.
    """
    headings = {heading for site in sites for heading in _headings(site)}
    by_terms = {}
    for heading in sorted(filter(str.isascii, headings)):
        terms = analyse(heading)
        if 0 < len(terms) == len(set(terms)) <= MAX_TERMS:
            by_terms[frozenset(terms)] = heading
    return random.Random(0).sample(list(by_terms.values()), len(by_terms))


def _headings(site: str) -> set[str]:
    """Keep only the words: marks such as quotes and minus signs are operators to some engines."""
    pages = (LexborHTMLParser(page.read_bytes()) for page in corpus.site(site).rglob("*.html"))
    nodes = (node for page in pages for node in page.css("title, h1, h2, h3"))
    return {" ".join(WORD.findall(node.text().lower())) for node in nodes}
