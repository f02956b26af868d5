"""Choose a few termsets to show. The commonest would be one subject in all its combinations."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, flatten, numbers, ranges
from webmill.kernel import Array

NEARLY = 0.8


@dataclass(frozen=True)
class Termset:
    terms: tuple[str, ...]
    support: int


def top_termsets(termsets: pa.Table, k: int) -> list[Termset]:
    """Sets of two terms or more, by support times size, of which no two share a term.

    The terms that go with a shown one in nearly as many baskets count as shown with it.
    """
    terms, offsets = flatten(termsets["terms"])
    (codes, distinct), sizes = encode(terms), np.diff(offsets)
    supports = numbers(termsets["support"])
    worth, is_shown = supports * sizes * (sizes > 1), np.zeros(len(distinct), bool)
    top: list[Termset] = []

    def holding(is_wanted: Array) -> Array:
        return np.asarray(np.logical_or.reduceat(is_wanted[codes], offsets[:-1]))

    while len(top) < k and worth.any():
        ours = slice(*offsets[(row := worth.argmax()) : row + 2])
        top.append(Termset(tuple(terms[ours].to_pylist()), int(supports[row])))
        is_ours = np.isin(np.arange(len(distinct)), codes[ours])
        alike = np.flatnonzero(holding(is_ours) & (supports >= NEARLY * supports[row]))
        is_shown[codes[ranges(offsets[alike], sizes[alike])]] = True
        worth[holding(is_shown)] = 0
    return top
