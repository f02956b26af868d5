"""Fit Zipf's and Heaps' laws to a vocabulary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MIN_COUNT = 5  # the flat tail of rarer terms would outweigh the rest
POINTS = 60


@dataclass(frozen=True)
class Law:
    """Zipf's is count = constant / rank^exponent. Heaps' is terms = constant * tokens^exponent."""

    constant: float
    exponent: float
    r_squared: float
    """Of the least-squares line through the logarithms."""
    points: list[tuple[float, float]]
    """What was observed, at evenly spaced logarithms: rank and count, or tokens and terms."""


def zipf(counts: NDArray[np.int64]) -> Law | None:
    falling = np.sort(counts[counts > 0])[::-1]
    fitted = falling[falling >= MIN_COUNT]
    if len(fitted) < 2:
        return None
    constant, slope, r_squared = _fit(np.arange(1, len(fitted) + 1), fitted)
    points = [(float(rank), float(falling[rank - 1])) for rank in _spaced(len(falling))]
    return Law(constant, abs(slope), r_squared, points)


def heaps(df: NDArray[np.int64], tokens: int, pages: int) -> Law | None:
    """The vocabulary's growth as pages are read, averaged exactly over every order of the pages.

    So neither a site's layout nor its page names bend the curve, and no text need be read.
    """
    if pages < 2 or not tokens:
        return None
    frequencies, terms = np.unique(df, return_counts=True)
    read = _spaced(pages)
    # A term is still unseen after m pages with the chance C(pages - df, m) / C(pages, m).
    log_factorials = np.concatenate([[0], np.cumsum(np.log(np.arange(1, pages + 1)))])
    without, m = (pages - frequencies)[:, None], read[None, :]
    ways = log_factorials[without] - log_factorials[np.maximum(without - m, 0)]
    all_ways = log_factorials[pages] - log_factorials[pages - m]
    seen = terms @ (1 - np.exp(np.minimum(ways - all_ways, 0)) * (without >= m))
    lengths = read * tokens / pages
    return Law(*_fit(lengths, seen), list(zip(lengths.tolist(), seen.tolist(), strict=True)))


def _spaced(last: int) -> NDArray[np.int64]:
    return np.unique(np.geomspace(1, last, POINTS).round().astype(np.int64))


def _fit(x: NDArray[np.number], y: NDArray[np.number]) -> tuple[float, float, float]:
    log_x, log_y = np.log(x), np.log(y)
    slope, intercept = np.polyfit(log_x, log_y, 1)
    r_squared = np.corrcoef(log_x, log_y)[0, 1] ** 2 if np.ptp(log_y) > 1e-9 else 1
    return float(np.exp(intercept)), float(slope), float(r_squared)
