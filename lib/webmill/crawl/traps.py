"""Tell an endless URL space from a long chain of real pages: its pages say nothing new."""

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from webmill.arrays import buffers, encode, first_rows, join, numbers
from webmill.crawl.buckets import host_of
from webmill.crawl.seen import Seen
from webmill.crawl.settings import CrawlSettings
from webmill.kernel import Array
from webmill.table import STRING

DIGITS = b"0123456789"


def fingerprints(pages: pa.Table) -> dict[str, pa.Array]:
    """Hash each page's host, title and text: as they are, and without digits."""
    (data, offsets), same_text, same_words = buffers(pages["text"]), [], []
    for row, (url, title) in enumerate(
        zip(*pages.select(["url", "title"]).to_pydict().values(), strict=True)
    ):
        seed = xxh3_64_intdigest(host_of(url).encode())
        content = title.encode() + data[offsets[row] : offsets[row + 1]].data
        same_text.append(xxh3_64_intdigest(content, seed) >> 1)
        same_words.append(xxh3_64_intdigest(content.translate(None, DIGITS), seed) >> 1)
    return {
        "same_text": pa.array(same_text, pa.int64()),
        "same_words": pa.array(same_words, pa.int64()),
    }


def trap_reasons(new: pa.Table, seen: Seen, settings: CrawlSettings) -> list[str | None]:
    """For each new URL, the limit that its page has passed by being yet another copy, if any."""
    pages = encode(new["via"].fill_null(""))[0]
    sources = new.select(["depth", "same_text", "same_words"]).take(first_rows(pages))
    reasons = np.full(len(sources), None)
    for name in ("same_words", "same_text"):
        rows = np.flatnonzero(numbers(sources[name].is_valid()))
        copies = _count_copies(sources.take(rows), name, seen)
        is_over = copies > getattr(settings, f"max_{name}")
        reasons[rows[is_over]] = f"linked from a repeating page (crawl.max_{name})"
    return list(reasons[pages])


def _count_copies(pages: pa.Table, name: str, seen: Seen) -> Array:
    """Only a page deeper than the first of its kind counts, so like siblings are no trap."""
    codes, keys = encode(join(f"{name} ", pages[name].cast(STRING)))
    depths, known = numbers(pages["depth"]), seen.look_up(keys)
    first_depths = np.where(known.is_known, known.depth, np.iinfo(np.int32).max)
    np.minimum.at(first_depths, codes, depths)
    is_copy = depths > first_depths[codes]
    totals = known.score + np.bincount(codes[is_copy], minlength=len(keys))
    seen.put(keys, totals, first_depths, is_waiting=False)
    return np.where(is_copy, totals[codes], 0)
