"""Find the pairs of texts that are worth comparing, by MinHash and locality-sensitive hashing.

A sketch holds a byte of the least shingle under each of 128 hash functions. Two texts agree in each
with a chance equal to their resemblance, so near copies all but surely agree in some band of them.
"""

from math import sqrt

import numpy as np
import pyarrow as pa

from webmill.arrays import numbers
from webmill.copies.shingles import Shingles
from webmill.kernel import Array, kernel
from webmill.table import Table

HASHES = 128
MISSED = 0.005  # of the pairs just at the threshold, the share that may agree in no band
MAX_BAND = 7  # bytes: a key has one more, for the number of the band
NEIGHBOURS = 8  # a text meets this many of those after it with its key, so the pairs stay linear
LOW_BITS = np.uint64(0x5555555555555555)
MULTIPLIERS = np.random.RandomState(0).randint(1 << 32, size=HASHES, dtype=np.uint32) | 1

CHECKS = [f"check_{n}" for n in range(HASHES // 32)]
BANDS = Table("bands", dict.fromkeys(["key", "page", "digest", *CHECKS], pa.int64()), scratch=True)
"""A row for each text and band. The checks are two bits of each byte of the text's sketch."""


def sketch(shingles: Shingles) -> Array:
    """A row of bytes for each text."""
    least = np.full((len(shingles.offsets) - 1, HASHES), 0xFFFFFFFF, np.uint32)
    _lower(*shingles, MULTIPLIERS, least)
    return (least * MULTIPLIERS >> 24).astype(np.uint8)  # a minimum's own top bits are zeros


def band_width(threshold: float) -> int:
    widths = range(1, MAX_BAND + 1)
    return max(width for width in widths if (1 - threshold**width) ** (HASHES // width) <= MISSED)


def band_bytes(threshold: float) -> int:
    """What the bands of one text weigh."""
    return HASHES // band_width(threshold) * 8 * len(BANDS.columns)


def bands(sketches: Array, pages: Array, digests: Array, threshold: float) -> pa.Table:
    width = band_width(threshold)
    count = HASHES // width
    keys = np.zeros((len(pages), count, 8), np.uint8)
    keys[:, :, :width] = sketches[:, : count * width].reshape(-1, count, width)
    keys[:, :, MAX_BAND] = np.arange(count)
    words = sketches.view(np.int64).T & 0x0303030303030303
    checks = words[0::4] | words[1::4] << 2 | words[2::4] << 4 | words[3::4] << 6
    repeated = (np.repeat(column, count) for column in (pages, digests, *checks))
    return pa.table([keys.view(np.int64).ravel(), *repeated], BANDS.schema)


def candidates(rows: pa.Table, threshold: float) -> tuple[Array, Array]:
    """Distinct pairs of pages that share a key, and whose checks could be those of near copies."""
    keys = numbers(rows["key"])
    order = np.argsort(keys)
    repeats = np.diff(keys[order]) == 0
    rows = rows.take(order[np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))])
    # This order puts like texts side by side, and does not depend on where they came from.
    rows = rows.sort_by([(name, "ascending") for name in ("key", CHECKS[0], "digest")])
    keys, pages = numbers(rows["key"]), numbers(rows["page"])
    checks = [numbers(rows[name]).view(np.uint64) for name in CHECKS]
    pairs = []
    for step in range(1, NEIGHBOURS + 1):
        these = np.flatnonzero(keys[step:] == keys[:-step])
        unequal = (check[these] ^ check[these + step] for check in checks)
        differences = sum(np.bitwise_count((bits | bits >> 1) & LOW_BITS) for bits in unequal)
        these = these[differences <= _most_differences(threshold)]
        pairs.append(np.stack([pages[these], pages[these + step]]))
    return distinct_pairs(*np.concatenate(pairs, axis=1))


def distinct_pairs(these: Array, those: Array) -> tuple[Array, Array]:
    """Each pair of numbers once, with the lower one first."""
    return without_repeats(np.minimum(these, those), np.maximum(these, those))


def without_repeats(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """The distinct pairs of numbers below 2^31, in order."""
    keys = np.sort(firsts << 32 | seconds)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF


def _most_differences(threshold: float) -> float:
    """Three deviations more than a pair at the threshold has on average."""
    chance = (1 - threshold) * 3 / 4  # two bits of unequal bytes agree a quarter of the time
    return HASHES * chance + 3 * sqrt(HASHES * chance * (1 - chance))


@kernel
def _lower(hashes: Array, offsets: Array, multipliers: Array, least: Array) -> None:
    for text in range(offsets.size - 1):
        row = least[text]
        for at in range(offsets[text], offsets[text + 1]):
            value = np.uint32(hashes[at])
            for n in range(HASHES):
                hashed = np.uint32(value * multipliers[n])
                row[n] = hashed if hashed < row[n] else row[n]
