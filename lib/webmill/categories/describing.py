"""Gather what is known of each page of a segment, field by field."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, find_sorted, flatten, join, numbers, offsets_of, ranges
from webmill.categories.bags import CONSTANT, WORD, Bags
from webmill.categories.sparse import matrix, ones, only, placed, scaled_rows, tally
from webmill.index.addresses import address_words
from webmill.index.spans import Segment, analyse_pages, analyse_segment, whole_spans
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.fields import Field
from webmill.text.settings import TextSettings

FROM_TEXT = frozenset({"heading", "opening", "phrase"})
OPENING_WORDS = 50  # a first paragraph, however the page marks its paragraphs
DEEPEST_PATH = 6


class Evidence(NamedTuple):
    pages: pa.Table
    """In the order of their ids. Text and blocks are needed only for the fields FROM_TEXT."""
    terms: pa.Table
    """Their rows of `terms`, if words are wanted."""
    mentions: pa.Table
    """id, field and text: the anchors of links to a page, and the pages "linked" from it."""


def describe(evidence: Evidence, fields: Collection[str], settings: TextSettings) -> Bags:
    return Bags.beside(list(_fields(evidence, fields, settings)))


def _fields(evidence: Evidence, fields: Collection[str], settings: TextSettings) -> Iterator[Bags]:
    pages, everyone = evidence.pages, np.arange(len(evidence.pages))

    def analysed(field: str, texts: Column, owners: Array) -> Bags:
        segment = analyse_segment(pages, [whole_spans(texts, owners, Field.MAIN)], settings)
        tokens = segment.tokens
        terms = segment.term_of_spelling[tokens.spelling]
        counts = matrix(np.ones(len(terms), np.float32), terms, tokens.offsets, len(segment.terms))
        counts.sum_duplicates()
        if field != "linked":
            return Bags.of_field(field, segment.terms, placed(counts, owners, len(pages)))
        linked = np.maximum(np.bincount(owners, minlength=len(pages)), 1)
        holding = scaled_rows(placed(ones(counts), owners, len(pages)), 1 / linked)
        return Bags.of_field(field, segment.terms, holding)

    if WORD in fields:
        yield _words(evidence.terms)
    if CONSTANT in fields:
        yield _values(CONSTANT, pa.repeat(pa.scalar("", STRING), len(pages)))
    if "title" in fields:
        yield analysed("title", pages["title"], everyone)
    # A file's path is left out: it tells where the user put the file, and not what it is about.
    urls = pc.if_else(pc.starts_with(pages["url"], "http"), pages["url"], None)
    has_urls = urls.null_count < len(urls)
    if "url" in fields and has_urls:
        paths = address_words(pa.table({"id": urls, "url": urls}))
        yield analysed("url", pc.replace_substring_regex(paths, r"\d+", " 0 "), everyone)
    if "host" in fields and has_urls:
        hosts = pc.replace_substring_regex(urls, r"^\w+://([^/:]*).*", r"\1")
        yield analysed("host", hosts, everyone)
    if "shape" in fields and has_urls:
        yield from (_values("shape", shapes) for shapes in _shapes(urls))
    for field in ("anchor", "linked"):
        mentions = evidence.mentions.filter(pc.field("field") == field)
        if field in fields and len(mentions):
            yield analysed(field, mentions["text"], find_sorted(mentions["id"], pages["id"]))
    if FROM_TEXT & set(fields):
        yield from _from_text(analyse_pages(pages, settings, with_extents=True), fields)


def _words(terms: pa.Table) -> Bags:
    flat, offsets = flatten(terms["terms"])
    codes, distinct = encode(flat)
    counts = numbers(flatten(terms["main_counts"])[0]).astype(np.float32)
    return Bags(distinct, only(matrix(counts, codes, offsets, len(distinct)), counts > 0))


def _values(field: str, values: Column) -> Bags:
    """One feature for each page, or none where the value is null."""
    codes, distinct = encode(values.drop_null())
    rows = np.flatnonzero(numbers(values.is_valid()))
    return Bags.of_field(field, distinct, tally(rows, codes, (len(values), len(distinct))))


def _shapes(urls: Column) -> Iterator[Column]:
    """What kind of page an address suggests: how deep it lies, and whether it fronts a folder."""
    paths = pc.replace_substring_regex(urls, r"^\w+://[^/]*/?|(index\.\w+)?(\?.*)?$", "")
    depths = pc.min_element_wise(pc.count_substring(paths, "/"), DEEPEST_PATH).cast(STRING)
    yield pc.if_else(urls.is_valid(), join("depth ", depths), None)
    for name, pattern in {"front page": "(^|/)$", "personal": "~"}.items():
        yield pc.if_else(pc.match_substring_regex(paths, pattern), pa.scalar(name, STRING), None)


def _from_text(segment: Segment, fields: Collection[str]) -> Iterator[Bags]:
    first, end, page, field = segment.spans[segment.spans[:, 3] != Field.TEMPLATE].T
    tokens, owner = ranges(first, end - first), np.repeat(page, end - first)
    terms = segment.term_of_spelling[segment.tokens.spelling[tokens]]
    field = np.repeat(field.astype(np.int8), end - first)
    shape = len(segment.pages), len(segment.terms)
    in_main = np.flatnonzero(field == Field.MAIN)
    starts = offsets_of(np.bincount(owner[in_main], minlength=shape[0]))
    chosen = {
        "heading": np.flatnonzero(field == Field.HEADING),
        "opening": in_main[ranges(starts[:-1], np.minimum(np.diff(starts), OPENING_WORDS))],
    }
    for name, places in chosen.items():
        if name in fields:
            yield Bags.of_field(name, segment.terms, tally(owner[places], terms[places], shape))
    if "phrase" in fields:
        from webmill.categories.phrases import noun_phrases

        for phrases, codes, places in noun_phrases(segment, tokens, owner):
            counts = tally(owner[places], codes, (shape[0], len(phrases)))
            yield Bags.of_field("phrase", phrases, counts)
