"""The words of a few short texts. For so few, Arrow's calls would cost more than all the rest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from webmill.arrays import offsets_of
from webmill.kernel import Array
from webmill.text.characters import character_classes
from webmill.text.runs import SPARE_ROWS
from webmill.text.words import find_words


def words_of(texts: Sequence[str], *, is_query: bool) -> dict[str, tuple[str, ...]]:
    encoded = [text.encode(errors="replace") for text in texts]
    joined, bounds = b"".join(encoded), offsets_of([*map(len, encoded)])
    extents, counts = np.empty((len(joined) + SPARE_ROWS, 2), int), np.empty(len(texts), int)
    data = np.frombuffer(joined, np.uint8)
    found = find_words(data, bounds, character_classes(), is_query, extents, counts)
    words, spans = spelt(joined, extents[:found]), pairwise(offsets_of(counts).tolist())
    return {text: words[first:end] for text, (first, end) in zip(texts, spans, strict=True)}


def spelt(text: bytes, extents: Array) -> tuple[str, ...]:
    """The words between these starts and ends, with ASCII letters in lower case."""
    return tuple(text[start:end].lower().decode(errors="ignore") for start, end in extents.tolist())
