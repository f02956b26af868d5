"""Read postings back into pages, counts and positions."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, buffers, numbers, offsets_of, whole
from webmill.errors import UsageError, WebmillError
from webmill.index.packing import BLOCK, CORRUPT, unpack
from webmill.index.settings import PostingsSettings
from webmill.kernel import Array, kernel, load_byte
from webmill.text.fields import FIELD_COUNT

SCORING_COLUMNS = ["term", "df", "documents", "counts", "fields"]


class DamagedPostingsError(WebmillError):
    def __init__(self, term: str) -> None:
        super().__init__(
            f'the postings of "{term}" are damaged. Rebuild them with: webmill verify --repair'
        )


class Counts(NamedTuple):
    """Row r has the postings starts[r] up to starts[r + 1]."""

    starts: Array
    pages: Array
    """Numbers within the row's segment, ascending."""
    counts: Array
    """Fields by postings."""


class Places(NamedTuple):
    """Posting p stands at places[offsets[p] : offsets[p + 1]], which ascend."""

    offsets: Array
    places: Array


class Decoder:
    """Reads rows of `postings` and `anchor_postings` that were built with these settings."""

    def __init__(self, settings: PostingsSettings) -> None:
        self._settings = settings
        self.has_positions = settings.level == "word"
        self.block_words = settings.block_words if settings.level == "block" else 0
        """The positions in a block; 0 unless the index is at block level."""

    def df(self, rows: pa.Table) -> Array:
        """The pages that have each row's term, before any pruning: what to score with."""
        return numbers(rows["df"])

    def counts(self, rows: pa.Table, page_counts: Array) -> Counts:
        """Decode the SCORING_COLUMNS, given the number of pages in the segment of each row."""
        return Counts(*decode_counts(rows, page_counts))

    def positions(self, rows: pa.Table, decoded: Counts) -> Places:
        """Decode the column `positions`, given the counts of the same rows."""
        if not self.has_positions:
            raise UsageError(
                f"phrases and nearness need positions, and this index is at {self._settings.level} "
                "level. Rebuild it with: webmill run --set postings.level=word"
            )
        offsets = offsets_of(decoded.counts.sum(axis=0, dtype=np.int64))
        addresses = _addresses(column := whole(rows["positions"]))
        if np.any(impossible := np.diff(offsets[decoded.starts]) > BLOCK * np.diff(addresses)):
            raise DamagedPostingsError(rows["term"][impossible.argmax()].as_py())
        places = np.empty(offsets[-1], np.uint32)
        if (row := _decode_places(addresses, decoded.starts, offsets, places)) < len(column):
            raise DamagedPostingsError(rows["term"][row].as_py())
        return Places(offsets, places)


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


@kernel
def _decode_places(addresses: Array, starts: Array, offsets: Array, places: Array) -> int:
    for row in range(starts.size - 1):
        first, end = offsets[starts[row]], offsets[starts[row + 1]]
        if unpack(addresses[row], addresses[row + 1], places[first:], end - first) == CORRUPT:
            return row
        for posting in range(starts[row], starts[row + 1]):
            place = -1
            for i in range(np.uint64(offsets[posting]), np.uint64(offsets[posting + 1])):
                place += places[i] + 1
                places[i] = place
    return int(starts.size - 1)
