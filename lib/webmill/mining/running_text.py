"""The words of a segment's pages in the order in which they are read, without the templates."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, ranges
from webmill.index.spans import Segment
from webmill.kernel import Array
from webmill.text.fields import Field


class RunningText(NamedTuple):
    tokens: Array
    pages: Array
    candidates: Array
    """Each token's row among the candidates, or -1."""


def running_text(segment: Segment, candidates: pa.Table) -> RunningText:
    first, end, page, _ = segment.spans[segment.spans[:, 3] != Field.TEMPLATE].T
    tokens = ranges(first, end - first)
    rows = numbers(pc.index_in(segment.terms, candidates["term"]).fill_null(-1))
    terms = segment.term_of_spelling[segment.tokens.spelling[tokens]]
    return RunningText(tokens, np.repeat(page, end - first), rows[terms])
