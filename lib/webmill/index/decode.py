"""Read postings back into pages, counts and positions."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import offsets_of
from webmill.errors import UsageError, WebmillError
from webmill.index.cells import DOCUMENTS, FIELDS, POSITIONS, Cells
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


class Decoder:
    """Reads rows of `postings` and `anchor_postings` that were built with these settings."""

    def __init__(self, settings: PostingsSettings) -> None:
        self._settings, self._codec = settings, find_codec(settings.codec)
        self.has_positions = settings.level == "word"
        self.block_words = settings.block_words if settings.level == "block" else 0
        """The positions in a block; 0 unless the index is at block level."""

    def counts(self, rows: pa.Table | Cells, page_counts: Array) -> Counts:
        """Decode all but the positions, given the number of pages in the segment of each row."""
        cells = Cells.of(rows)
        sizes, bounds = cells.df, cells.bounds[DOCUMENTS : FIELDS + 1].copy()
        _refuse(cells, (sizes < 1) | (sizes > page_counts))
        if self._settings.is_pruned:
            sizes = sizes - self._read(cells, bounds[0], np.arange(len(sizes) + 1))
            _refuse(cells, sizes < 0)
        starts = offsets_of(sizes)
        pages = np.empty(starts[-1], np.uint32)
        counts = np.zeros((FIELD_COUNT, starts[-1]), np.uint32)
        decoder, bounds = decoder_of(self._codec), bounds.reshape(6, len(sizes))
        row = _decode(decoder, bounds, starts, page_counts, pages, counts.ravel())
        if row < len(sizes):
            raise DamagedPostingsError(cells.term(row))
        return Counts(starts, pages, counts)

    def positions(self, rows: pa.Table | Cells, decoded: Counts) -> Places:
        """Decode the column `positions`, given the counts of the same rows."""
        self.require_positions()
        cells, sizes = Cells.of(rows), decoded.counts.sum(axis=0, dtype=np.uint32)
        return self._places(cells, cells.bounds[POSITIONS].copy(), decoded.starts, sizes)

    def blocks(self, rows: pa.Table, decoded: Counts) -> Places:
        """At block level, the distinct values of position // block_words for each posting."""
        self._require("block", "blocks were asked for")
        cells = Cells.of(rows)
        unread = cells.bounds[POSITIONS].copy()
        sizes = self._read(cells, unread, decoded.starts).astype(np.int64) + 1
        return self._places(cells, unread, decoded.starts, sizes)

    def require_positions(self) -> None:
        self._require("word", "phrases and nearness need positions")

    def _require(self, level: str, need: str) -> None:
        if self._settings.level != level:
            raise UsageError(
                f"{need}, and this index is at {self._settings.level} level. "
                f"Rebuild it with: webmill run --set postings.level={level}"
            )

    def _places(self, cells: Cells, unread: Array, starts: Array, sizes: Array) -> Places:
        offsets = offsets_of(sizes)
        places = self._read(cells, unread, offsets[starts])
        _refuse(cells, unread[0] != unread[1])
        if (posting := _add_up(offsets, places)) < len(sizes):
            _refuse(cells, starts[1:] > posting)
        return Places(offsets, places)

    def _read(self, cells: Cells, unread: Array, offsets: Array) -> Array:
        """The next list of each cell of a column, whose start in `unread` moves past it."""
        at, ends = unread[0], unread[1]
        most = MAX_PLACES if self._codec else BLOCK * (ends - at)
        _refuse(cells, offsets[1:] - offsets[:-1] > most)  # or damage might ask for all the memory
        values = decode_lists(self._codec, at, ends, offsets)
        _refuse(cells, at == CORRUPT)
        return values


def _refuse(cells: Cells, is_damaged: Array) -> None:
    if np.count_nonzero(is_damaged):
        raise DamagedPostingsError(cells.term(int(is_damaged.argmax())))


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
