"""Read postings back into pages, counts and positions."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import buffers, numbers, offsets_of, whole
from webmill.errors import UsageError, WebmillError
from webmill.index.codecs.codec import MAX_VALUE
from webmill.index.codecs.registry import find_codec
from webmill.index.coding import decode_lists, decoder_of, read_list
from webmill.index.packing import BLOCK, CORRUPT
from webmill.index.settings import PostingsSettings
from webmill.kernel import Array, kernel, load_byte, signed
from webmill.text.fields import FIELD_COUNT

SCORING_COLUMNS = ["term", "df", "documents", "counts", "fields"]
MAX_PLACES = 1 << 30  # of one term in one segment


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


class _Cells:
    """A column of coded lists, with the address up to which each of its cells has been read."""

    def __init__(self, rows: pa.Table, name: str) -> None:
        self._data, offsets = buffers(whole(rows[name]))  # keeps the addresses alive
        addresses = offsets + self._data.ctypes.data
        self.at, self.ends = addresses[:-1].copy(), addresses[1:]


class Decoder:
    """Reads rows of `postings` and `anchor_postings` that were built with these settings."""

    def __init__(self, settings: PostingsSettings) -> None:
        self._settings, self._codec = settings, find_codec(settings.codec)
        self.has_positions = settings.level == "word"
        self.block_words = settings.block_words if settings.level == "block" else 0
        """The positions in a block; 0 unless the index is at block level."""

    def df(self, rows: pa.Table) -> Array:
        """The pages that have each row's term, before any pruning: what to score with."""
        return numbers(rows["df"])

    def counts(self, rows: pa.Table, page_counts: Array) -> Counts:
        """Decode the SCORING_COLUMNS, given the number of pages in the segment of each row."""
        columns, sizes = [_Cells(rows, name) for name in SCORING_COLUMNS[2:]], self.df(rows)
        _refuse(rows, (sizes < 1) | (sizes > page_counts))
        if self._settings.is_pruned:
            sizes = sizes - self._read(rows, columns[0], np.arange(len(rows) + 1))
            _refuse(rows, sizes < 0)
        starts = offsets_of(sizes)
        pages = np.empty(starts[-1], np.uint32)
        counts = np.zeros((FIELD_COUNT, starts[-1]), np.uint32)
        bounds = np.array([bound for cells in columns for bound in (cells.at, cells.ends)])
        row = _decode(decoder_of(self._codec), bounds, starts, page_counts, pages, counts.ravel())
        if row < len(rows):
            raise DamagedPostingsError(rows["term"][row].as_py())
        return Counts(starts, pages, counts)

    def positions(self, rows: pa.Table, decoded: Counts) -> Places:
        """Decode the column `positions`, given the counts of the same rows."""
        self._require("word", "phrases and nearness need positions")
        sizes = decoded.counts.sum(axis=0, dtype=np.uint32)
        return self._places(rows, _Cells(rows, "positions"), decoded.starts, sizes)

    def blocks(self, rows: pa.Table, decoded: Counts) -> Places:
        """At block level, the distinct values of position // block_words for each posting."""
        self._require("block", "blocks were asked for")
        cells = _Cells(rows, "positions")
        sizes = self._read(rows, cells, decoded.starts).astype(np.int64) + 1
        return self._places(rows, cells, decoded.starts, sizes)

    def _require(self, level: str, need: str) -> None:
        if self._settings.level != level:
            raise UsageError(
                f"{need}, and this index is at {self._settings.level} level. "
                f"Rebuild it with: webmill run --set postings.level={level}"
            )

    def _places(self, rows: pa.Table, cells: _Cells, starts: Array, sizes: Array) -> Places:
        offsets = offsets_of(sizes)
        places = self._read(rows, cells, offsets[starts])
        _refuse(rows, cells.at != cells.ends)
        if (posting := _add_up(offsets, places)) < len(sizes):
            _refuse(rows, starts[1:] > posting)
        return Places(offsets, places)

    def _read(self, rows: pa.Table, cells: _Cells, offsets: Array) -> Array:
        """The next list of each cell. A damaged count must not ask for all the memory."""
        most = MAX_PLACES if self._codec else BLOCK * (cells.ends - cells.at)
        _refuse(rows, offsets[1:] - offsets[:-1] > most)
        values = decode_lists(self._codec, cells.at, cells.ends, offsets)
        _refuse(rows, cells.at == CORRUPT)
        return values


def _refuse(rows: pa.Table, is_damaged: Array) -> None:
    if is_damaged.any():
        raise DamagedPostingsError(rows["term"][is_damaged.argmax()].as_py())


@kernel
def _decode(
    decoder: int | None,
    bounds: Array,
    starts: Array,
    page_counts: Array,
    pages: Array,
    counts: Array,
) -> int:
    """Return the first row that is damaged, or the number of rows.

    bounds has where the documents start and where they end; then the counts; then the fields.
    """
    for row in range(starts.size - 1):
        first, df = starts[row], starts[row + 1] - starts[row]
        ours, main = pages[first:], counts[first:]
        if read_list(decoder, bounds[0, row], bounds[1, row], ours, df) != bounds[1, row]:
            return row
        if read_list(decoder, bounds[2, row], bounds[3, row], main, df) != bounds[3, row]:
            return row
        page, union = -1, 0
        for n in range(df):
            page += ours[n] + 1
            ours[n] = page
            union |= main[n]
            main[n] += 1
        if page >= page_counts[row] or union >= MAX_PLACES:
            return row
        address, end, present = bounds[4, row], bounds[5, row], 0
        if address < end:
            address, present = address + 1, signed(load_byte(address)) << 1
        for field in range(1, FIELD_COUNT):
            if present >> field & 1:
                in_field = counts[field * pages.size + first :]
                address = read_list(decoder, address, end, in_field, df)
                if address == CORRUPT:
                    return row
                for n in range(df):
                    if in_field[n] > main[n]:
                        return row
                    main[n] -= in_field[n]
        if address != end or present >> FIELD_COUNT:
            return row
    return int(starts.size - 1)


@kernel
def _add_up(offsets: Array, places: Array) -> int:
    """Turn gaps into places. Return the first posting that overflows, or the number of postings."""
    for posting in range(offsets.size - 1):
        place = -1
        for i in range(np.uint64(offsets[posting]), np.uint64(offsets[posting + 1])):
            place += places[i] + 1
            places[i] = place
        if place > MAX_VALUE:
            return posting
    return int(offsets.size - 1)
