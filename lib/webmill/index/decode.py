"""Read postings back into pages, counts and positions."""

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, buffers, numbers, offsets_of, whole
from webmill.errors import WebmillError
from webmill.index.packing import BLOCK, CORRUPT, unpack
from webmill.kernel import Array, kernel, load_byte
from webmill.text.fields import FIELD_COUNT

SCORING_COLUMNS = ["term", "df", "documents", "counts", "fields"]


class DamagedPostingsError(WebmillError):
    def __init__(self, term: str) -> None:
        super().__init__(f'the postings of "{term}" are damaged. Rebuild them with: webmill run')


def decode_counts(postings: pa.Table, page_counts: Array) -> tuple[Array, Array, Array]:
    """Decode rows of postings, given the number of pages in the segment of each.

    Return where each row's postings start, their pages' numbers within the segment, and their
    counts as an array of fields by postings.
    """
    df = numbers(postings["df"])
    columns = [whole(postings[name]) for name in SCORING_COLUMNS[2:]]
    if np.any(impossible := (df < 0) | (df > page_counts)):
        raise DamagedPostingsError(postings["term"][impossible.argmax()].as_py())
    starts = offsets_of(df)
    pages, counts = np.empty(starts[-1], np.uint32), np.zeros((FIELD_COUNT, starts[-1]), np.uint32)
    addresses = np.stack([_addresses(column) for column in columns])
    if (row := _decode(addresses, starts, page_counts, pages, counts)) < len(df):
        raise DamagedPostingsError(postings["term"][row].as_py())
    return starts, pages, counts


def decode_positions(term: str, coded: bytes, counts: Array) -> list[Array]:
    """The positions of a term in each of its pages, given how many each has."""
    starts, data = offsets_of(counts), np.frombuffer(coded, np.uint8)
    if starts[-1] > BLOCK * len(data):
        raise DamagedPostingsError(term)
    skipped = np.empty(starts[-1], np.uint32)
    if unpack(data.ctypes.data, data.ctypes.data + len(data), skipped, len(skipped)) == CORRUPT:
        raise DamagedPostingsError(term)
    return [np.cumsum(page.astype(np.int64) + 1) - 1 for page in np.split(skipped, starts[1:-1])]


def _addresses(column: Column) -> Array:
    data, offsets = buffers(column)
    return offsets + int(data.ctypes.data)


@kernel
def _decode(
    addresses: Array, starts: Array, page_counts: Array, pages: Array, counts: Array
) -> int:
    """Return the first row that is damaged, or the number of rows."""
    for row in range(starts.size - 1):
        first, df = starts[row], starts[row + 1] - starts[row]
        at, end = addresses[:, row], addresses[:, row + 1]
        ours, main = pages[first:], counts[0, first:]
        if unpack(at[0], end[0], ours, df) != end[0] or unpack(at[1], end[1], main, df) != end[1]:
            return row
        page = -1
        for n in range(df):
            page += ours[n] + 1
            ours[n] = page
            main[n] += 1
        if page >= page_counts[row]:
            return row
        present, address = np.int64(load_byte(at[2])) << 1 if at[2] < end[2] else 0, at[2] + 1
        for field in range(1, FIELD_COUNT):
            if present >> field & 1:
                in_field = counts[field, first:]
                address = unpack(address, end[2], in_field, df)
                if address == CORRUPT:
                    return row
                for n in range(df):
                    if in_field[n] > main[n]:
                        return row
                    main[n] -= in_field[n]
    return int(starts.size - 1)
