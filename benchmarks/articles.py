"""Extract the articles of news pages, against trafilatura, on one core from HTML in memory.

The measure is that of Zyte's benchmark. The sites are split in two: the rules were tuned on the
first half.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from statistics import harmonic_mean, mean

import pyarrow as pa

from benchmarks import corpus
from benchmarks.measure import race
from benchmarks.report import Row, versioned
from webmill.html.batch import Batch
from webmill.html.columns import content_columns
from webmill.html.extract import HtmlExtractor
from webmill.html.parser import Pages
from webmill.layout.articles import extract_articles
from webmill.layout.outlines import outlines_of, samples_of
from webmill.layout.patterns import learn_patterns
from webmill.layout.settings import ArticleSettings
from webmill.refresh.origins import stamp
from webmill.urls import resolve

FOLDER = corpus.SHARED / "data" / "articles"
TARGET = 0.96


def compare(repeats: int) -> Iterator[Row]:
    labelled = json.loads((FOLDER / "ground-truth.json").read_text())
    truth = {page["url"]: page["articleBody"] for page in labelled.values()}
    pages = {
        page["url"]: gzip.decompress((FOLDER / "html" / f"{name}.html.gz").read_bytes()).decode()
        for name, page in labelled.items()
    }
    sides = {
        "trafilatura": lambda: with_trafilatura(pages),
        "webmill": lambda: bodies(parse_content(pages), list(pages)),
        "webmill, with links": lambda: bodies(parse_all(pages), list(pages)),
    }
    race(sides, 1)  # loads them
    theirs, ours, with_links = race(sides, repeats).values()
    peer, work = versioned("trafilatura"), f"articles from the HTML of {len(pages)} pages"
    yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=10)
    work = "the same, with webmill resolving every link too, as a run does"
    yield Row(work, peer, theirs.seconds, with_links.seconds)

    sites = sorted({url.split("/")[2] for url in pages})
    for name, chosen in {
        "all": sites,
        "first half": sites[::2],
        "second half": sites[1::2],
    }.items():
        wanted = {url: body for url, body in truth.items() if url.split("/")[2] in chosen}
        their_loss, our_loss = (100 * (1 - f1(side.result, wanted)) for side in (theirs, ours))
        work = f"article text missed or mistaken (1 - F1), {name}"
        yield Row(work, peer, their_loss, our_loss, "%", at_most=100 * (1 - TARGET) / their_loss)


def with_trafilatura(pages: dict[str, str]) -> dict[str, str]:
    import trafilatura

    return {
        url: trafilatura.extract(html, include_comments=False) or "" for url, html in pages.items()
    }


def parse_content(pages: dict[str, str]) -> pa.Table:
    return pa.table(content_columns(Batch(list(map(HtmlExtractor().extract, pages.values())))))


def parse_all(pages: dict[str, str]) -> pa.Table:
    resolve.cache_clear()
    parsed = Pages()
    for url, html in pages.items():
        parsed.add_html(html, url)
    return parsed.table()


def bodies(parsed: pa.Table, urls: list[str]) -> dict[str, str]:
    """What the jobs do to parsed pages, but for storing them. Titles and dates are found too."""
    documents = stamp(parsed.append_column("id", [urls]).append_column("url", [urls]))
    settings = ArticleSettings()
    outlines = outlines_of(documents)
    patterns = learn_patterns(samples_of(outlines), settings.similarity)
    articles = extract_articles(outlines, documents.sort_by("id"), patterns, settings)
    return {row["id"]: row["body"] for row in articles.to_pylist()}


def f1(found: dict[str, str], truth: dict[str, str]) -> float:
    pairs = [(shingles(found.get(url, "")), shingles(body)) for url, body in truth.items()]
    precision = mean((ours & right).total() / ours.total() for ours, right in pairs if ours)
    recall = mean((ours & right).total() / right.total() for ours, right in pairs)
    return harmonic_mean([precision, recall])


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))
