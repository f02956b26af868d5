"""Index pages in process, and read all their postings back as plain Python values."""

from itertools import accumulate

import numpy as np

from webmill.index.codecs.registry import find_codec
from webmill.index.decode import Decoder
from webmill.index.invert import build_postings
from webmill.index.pruning import prune
from webmill.index.settings import PostingsSettings
from webmill.index.spans import analyse_pages
from webmill.index.tables import PAGE_TEXT, POSTINGS
from webmill.text.fields import Field
from webmill.text.settings import TextSettings


def segment_of(pages):
    """A page is a title and a list of (field, text)."""
    rows = []
    for number, (title, blocks) in enumerate(pages):
        texts = [f"{text}\n" for _, text in blocks]
        ends = accumulate(len(text.encode()) for text in texts)
        marks = [{"end": end, "field": field} for end, (field, _) in zip(ends, blocks, strict=True)]
        rows.append((f"{number:05}", title, "".join(texts), "en", marks))
    table = PAGE_TEXT.conform(
        {name: [row[n] for row in rows] for n, name in enumerate(PAGE_TEXT.columns)}
    )
    return analyse_pages(table, TextSettings(stemmer="none"), with_extents=True)


def plain(*texts):
    return [("", [(Field.MAIN, text)]) for text in texts]


def postings_of(segment, **chosen):
    settings = PostingsSettings(**chosen)
    pruned = prune(segment, settings) if settings.is_pruned else None
    return POSTINGS.conform(build_postings(segment, settings, find_codec(settings.codec), pruned))


def read_back(rows, page_count, **chosen):
    """{term: {page: (its count in each field, its positions or blocks)}}"""
    decoder = Decoder(PostingsSettings(**chosen))
    starts, pages, counts = decoded = decoder.counts(rows, np.full(len(rows), page_count))
    offsets, places = np.zeros(len(pages) + 1, int), np.zeros(0)
    if decoder.has_positions:
        offsets, places = decoder.positions(rows, decoded)
    elif decoder.block_words:
        offsets, places = decoder.blocks(rows, decoded)
    return {
        term: {
            int(pages[n]): (counts[:, n].tolist(), places[offsets[n] : offsets[n + 1]].tolist())
            for n in range(starts[row], starts[row + 1])
        }
        for row, term in enumerate(rows["term"].to_pylist())
    }
