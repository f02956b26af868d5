"""Lay a segment's text out as spans, each in one field of one page, and analyse it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import (
    Column,
    buffers,
    flatten,
    from_buffers,
    numbers,
    offsets_of,
    owners,
)
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import Tokens, stem_spans, tokenise
from webmill.text.fields import FIELD_COUNT, FIELD_NAMES, Field
from webmill.text.languages import stemmers_of
from webmill.text.ordering import number_in_order
from webmill.text.settings import TextSettings


@dataclass(frozen=True)
class Spans:
    texts: pa.Array
    pages: Array
    fields: Array


@dataclass(frozen=True)
class Segment:
    """The tokens of a segment. Pages are numbered by their rows, and terms in byte order."""

    pages: pa.Table
    terms: pa.Array
    tokens: Tokens
    term_of_spelling: Array
    spans: Array
    """In the order of pages, a row (first token, end of tokens, page, field) for each span."""
    text: Array
    """The bytes that the tokens' extents refer to."""

    def term_uses(self) -> Array:
        """How many tokens each term has."""
        uses = np.bincount(self.term_of_spelling, self.tokens.uses, len(self.terms))
        return uses.astype(np.int64)

    def spellings(self) -> pa.Table:
        """The commonest spelling of each term, or null where that is the term itself."""
        uses, count = self.tokens.uses, len(self.tokens.uses)
        best = np.zeros(len(self.terms), np.int64)
        used = np.flatnonzero(uses)
        np.maximum.at(best, self.term_of_spelling[used], uses[used] * count - used)  # or the first
        words = self.tokens.strings.take(-best % max(count, 1))
        return pa.table({"word": pc.if_else(pc.equal(words, self.terms), None, words)})

    def lengths(self) -> pa.Table:
        """The tokens in each field of each page."""
        first, end, page, field = self.spans.T
        cells = np.bincount(page * FIELD_COUNT + field, end - first, len(self.pages) * FIELD_COUNT)
        columns = cells.reshape(-1, FIELD_COUNT).T.astype(np.int32, order="C")
        named = {name: self.pages[name] for name in ("id", "language")}
        return pa.table(named | dict(zip(FIELD_NAMES, columns, strict=True)))


def analyse_segment(
    pages: pa.Table, groups: list[Spans], settings: TextSettings, *, with_extents: bool = False
) -> Segment:
    """Within a page, positions run through the groups in the order given."""
    groups = [group for group in groups if np.ptp(buffers(group.texts)[1])] or groups
    text, bounds = buffers(pa.chunked_array([group.texts for group in groups]))
    tokens = tokenise(text, bounds, with_extents=with_extents)
    owner = np.concatenate([group.pages for group in groups])
    fields = np.concatenate([group.fields for group in groups])
    page_stemmers, stemmers = stemmers_of(pages["language"], settings)
    tokens, stems = stem_spans(tokens, page_stemmers[owner], stemmers)

    used, term_of_spelling = np.flatnonzero(tokens.uses), np.zeros(len(stems), np.int32)
    term_of_spelling[used], terms = number_in_order(stems.take(used))
    spans = np.column_stack([tokens.offsets[:-1], tokens.offsets[1:], owner, fields])
    by_page = spans[np.argsort(owner, kind="stable")]
    return Segment(pages, terms, tokens, term_of_spelling, by_page, text)


def analyse_pages(
    pages: pa.Table, settings: TextSettings, *, with_extents: bool = False
) -> Segment:
    titles = whole_spans(pages["title"], np.arange(len(pages)), Field.TITLE)
    return analyse_segment(pages, [titles, block_spans(pages)], settings, with_extents=with_extents)


def whole_spans(texts: Column, pages: Array, field: Field) -> Spans:
    """Each text is one span."""
    return Spans(
        from_buffers(*buffers(texts.fill_null(""))), pages, np.full(len(pages), field.value)
    )


def block_spans(pages: pa.Table) -> Spans:
    """The pages' text cut at their blocks, without a copy."""
    data, starts = buffers(pages["text"].fill_null(""))
    blocks, block_offsets = flatten(pages["blocks"])
    # Every page ends with one more span of main text: all of it if it has no blocks, else empty.
    span_offsets = offsets_of(np.diff(block_offsets) + 1)
    page = owners(span_offsets)
    in_block = np.ones(len(page), bool)
    in_block[span_offsets[1:] - 1] = False
    ends, fields = starts[page + 1], np.full(len(page), Field.MAIN.value)
    block_ends = starts[page[in_block]] + numbers(blocks.field("end")).clip(0)
    ends[in_block] = np.minimum(block_ends, ends[in_block])
    fields[in_block] = numbers(blocks.field("field")).clip(0, FIELD_COUNT - 1)
    bounds = np.maximum.accumulate(np.concatenate([starts[:1], ends]))
    return Spans(from_buffers(data, bounds), page, fields)


def main_text(pages: pa.Table) -> Column:
    """Each page's text without its template, or null if it has no template."""
    if not len(flatten(pages["blocks"])[0]):  # so plain texts need not be brought together
        return pa.nulls(len(pages), STRING)
    spans = block_spans(pages)
    is_template = spans.fields == Field.TEMPLATE
    has_template = np.bincount(spans.pages[is_template], minlength=len(pages)) > 0
    kept = has_template[spans.pages] & ~is_template
    data, bounds = buffers(spans.texts.filter(kept))
    page_bounds = bounds[offsets_of(np.bincount(spans.pages[kept], minlength=len(pages)))]
    texts = pc.ascii_rtrim(from_buffers(data, page_bounds), "\n")
    valid = pa.array(has_template).buffers()[1]
    return pa.Array.from_buffers(STRING, len(texts), [valid, *texts.buffers()[1:]])
