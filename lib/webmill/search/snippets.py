"""Cut from each hit's text the passage that shows most of the query."""

from collections.abc import Mapping, Sequence

import numpy as np

from webmill.kernel import Array
from webmill.text.analyser import terms_of, tokenise_texts

PASSAGE_BYTES, LEAD_BYTES = 220, 40


def snippet(texts: Sequence[str], weights: Mapping[str, float], stemmer: str) -> str:
    """The best passage of the first text that has a weighted term, or else the page's opening."""
    numbers = {term: number for number, term in enumerate(weights)}
    opening = None
    for text in filter(None, texts):
        tokens = tokenise_texts([text], with_extents=True)
        known = [numbers.get(term, -1) for term in terms_of(tokens.words, stemmer)]
        matches, starts = np.array(known, np.int64)[tokens.spelling], tokens.extents[:, 0]
        if (best := _best_start(matches, starts, list(weights.values()))) is not None:
            return _passage(text.encode(), tokens.extents, best - LEAD_BYTES)
        opening = opening or _passage(text.encode(), tokens.extents, 0)
    return opening or ""


def _best_start(matches: Array, starts: Array, weights: list[float]) -> int | None:
    """Where the match starts that is soon followed by the greatest weight of different terms."""
    matches, starts = matches[matches >= 0], starts[matches >= 0]
    covered, reach = np.zeros(len(starts)), PASSAGE_BYTES - 2 * LEAD_BYTES
    for number, weight in enumerate(weights):
        places = starts[matches == number]
        covered += weight * (places.searchsorted(starts + reach) > places.searchsorted(starts))
    return int(starts[covered.argmax()]) if len(starts) else None


def _passage(text: bytes, extents: Array, earliest: int) -> str:
    """About PASSAGE_BYTES of the text, cut between words."""
    starts, ends = extents.T
    start = int(starts[starts.searchsorted(earliest)]) if earliest > 0 else 0
    end = start + PASSAGE_BYTES
    if end < len(text) and (words := ends.searchsorted(end, "right")) and ends[words - 1] > start:
        end = ends[words - 1]
    passage = " ".join(text[start:end].decode(errors="ignore").split())
    return "… " * (start > 0) + passage + " …" * bool(end < len(text))
