"""Cut from each hit's text the passage that shows most of the query."""

from collections.abc import Mapping, Sequence

import numpy as np

from webmill.arrays import offsets_of
from webmill.kernel import Array
from webmill.text.analyser import analyse_texts
from webmill.text.settings import TextSettings

WORDS, WORDS_BEFORE = 32, 6
MAX_CHARACTERS = 400


def snippets(
    texts: Sequence[str], weights: Mapping[str, float], settings: TextSettings
) -> list[tuple[str, bool]]:
    """Each text's passage, and whether it holds a term of the query. If not, it is the opening."""
    tokens = analyse_texts(texts, settings, with_extents=True)
    numbers = {term: number for number, term in enumerate(weights)}
    matches = np.array([numbers.get(term, -1) for term in tokens.terms], np.int64)[tokens.spelling]
    encoded = [text.encode() for text in texts]
    text_starts = offsets_of([len(text) for text in encoded])
    passages = []
    for n, text in enumerate(encoded):
        ours = slice(tokens.offsets[n], tokens.offsets[n + 1])
        best = _best_start(matches[ours], list(weights.values()))
        first = max((best or 0) - WORDS_BEFORE, 0)
        passages.append(
            (_passage(text, tokens.extents[ours] - text_starts[n], first), best is not None)
        )
    return passages


def _best_start(matches: Array, weights: list[float]) -> int | None:
    """The first match that is soon followed by the greatest weight of different terms."""
    starts = np.flatnonzero(matches >= 0)
    covered = np.zeros(len(starts))
    for number, weight in enumerate(weights):
        places = starts[matches[starts] == number]
        covered += weight * (
            places.searchsorted(starts + WORDS - WORDS_BEFORE) > places.searchsorted(starts)
        )
    return int(starts[covered.argmax()]) if len(starts) else None


def _passage(text: bytes, extents: Array, first: int) -> str:
    reaches_end = first + WORDS >= len(extents)
    start = extents[first, 0] if first else 0
    passage = " ".join(
        text[start : None if reaches_end else extents[first + WORDS - 1, 1]].decode().split()
    )
    is_cut = not reaches_end or len(passage) > MAX_CHARACTERS
    return "… " * bool(first) + passage[:MAX_CHARACTERS] + " …" * is_cut
