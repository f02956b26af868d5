"""Cut from each hit's text the passage that shows most of the query, and mark the query's words."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of
from webmill.kernel import Array
from webmill.search.snippets.passages import (
    END,
    LEAD_BYTES,
    START,
    TOKEN,
    best_passages,
    find_candidates,
)
from webmill.search.words import spelt
from webmill.text.analyser import terms_of
from webmill.text.spellings import Spellings

PASSAGE_BYTES, CONTEXT_BYTES = 220, 50
MINOR_SHARE = 0.04  # a word with less of the greatest weight is marked only beside another
BEFORE_SENTENCE = re.compile(rb"\n|[.!?] ")
WEAK_END = re.compile("[eiy]$")  # other forms may lack it
SPACES = re.compile(r"\s\s+|[^\S ]")  # all but a single space


class Snippet(NamedTuple):
    text: str
    highlights: tuple[tuple[int, int], ...]


def snippets(texts: Sequence[bytes], weights: Mapping[str, float], stemmer: str) -> list[Snippet]:
    """Given the weight of each word, in the query's order. A word that ends in * is a prefix."""
    joined, bounds = b"".join(texts), offsets_of([*map(len, texts)])
    weighed = np.array([*weights.values()], float) + 1e-9
    is_major = weighed >= MINOR_SHARE * weighed.max(initial=0)
    matches, words = _matches(joined, bounds, list(weights), stemmer)
    best = best_passages(matches, words, weighed, PASSAGE_BYTES - 2 * CONTEXT_BYTES, len(texts))

    tokens, is_beside = matches[:, TOKEN], np.zeros(len(words) + 1, bool)
    is_beside[1:-1] = (tokens[1:] == tokens[:-1] + 1) & (words[1:] == words[:-1] + 1)
    marks = matches.compress(is_major[words] | is_beside[1:] | is_beside[:-1], axis=0)
    texts_bounds = list(pairwise(bounds.tolist()))
    windows = [
        _window(joined, low, high, matches.item(first, START) if first >= 0 else low)
        for first, (low, high) in zip(best.tolist(), texts_bounds, strict=True)
    ]
    inside = marks[:, START].searchsorted(windows).tolist()
    return [
        _marked(joined, start, end, marks[first:last, : END + 1].tolist(), start > low, end < high)
        for (start, end), (first, last), (low, high) in zip(
            windows, inside, texts_bounds, strict=True
        )
    ]


def _matches(text: bytes, bounds: Array, words: list[str], stemmer: str) -> tuple[Array, Array]:
    """The rows of the candidates that are words of the query, and the number of each one's word."""
    bare = [word.removesuffix("*") for word in words]
    folded, stems = terms_of(bare, "none"), terms_of(bare, stemmer)
    leads = np.array([*map(_lead, folded, stems, words)], np.uint64).reshape(-1, 2).T.copy()
    data = np.frombuffer(text, np.uint8)
    candidates = find_candidates(data, bounds, *leads)
    extents, spelling = candidates[:, : END + 1].copy(), np.empty(len(candidates), np.int32)
    Spellings(data).number(extents, spelling)
    examples = np.empty(spelling.max(initial=-1) + 1, int)
    examples[spelling] = np.arange(len(spelling))
    written = spelt(text, extents[examples])
    numbers = {stem: n for n, stem in reversed(list(enumerate(stems)))}
    known = [numbers.get(term, -1) for term in terms_of(written, stemmer)]
    for n in (n for n, word in enumerate(words) if word.endswith("*")):
        begins = [other.startswith(folded[n]) for other in terms_of(written, "none")]
        known = [n if begins_so else other for begins_so, other in zip(begins, known, strict=True)]
    matched = np.array(known, np.int64)[spelling]
    return candidates.compress(matched >= 0, axis=0), matched[matched >= 0]


def _lead(folded: str, stem: str, word: str) -> tuple[int, int]:
    """The bytes with which the other forms of a word begin, as a number and its mask."""
    shared = next(stem[:n] for n in range(len(stem), -1, -1) if folded.startswith(stem[:n]))
    lead = (shared[:1] + WEAK_END.sub("", shared[1:]) or folded[:1]).encode()[:LEAD_BYTES]
    size = len(lead) + (len(word) == 1 == len(lead))  # a single letter has no other forms
    return int.from_bytes(bytes(byte | 0x20 for byte in lead), "little"), (1 << 8 * size) - 1


def _window(text: bytes, low: int, high: int, first_match: int) -> tuple[int, int]:
    """About PASSAGE_BYTES, from the start of a sentence if one is near, and cut between words."""
    start = max(min(first_match - CONTEXT_BYTES, high - PASSAGE_BYTES), low)
    if start > low:
        sentence = BEFORE_SENTENCE.search(text, start, first_match)
        start = sentence.end() if sentence else text.find(b" ", start, first_match) + 1 or start
    end = min(start + PASSAGE_BYTES, high)
    if end < high:
        end = max(text.rfind(space, end - CONTEXT_BYTES, end + 1) for space in (b" ", b"\n"))
    return start, end if end >= 0 else start + PASSAGE_BYTES


def _marked(
    text: bytes, start: int, end: int, marks: list[list[int]], has_before: bool, has_after: bool
) -> Snippet:
    shown, highlights, at = "… " * has_before, list[tuple[int, int]](), start
    for first, last in marks:
        between = SPACES.sub(" ", text[at:first].decode(errors="ignore"))
        shown += between if highlights else between.lstrip()
        is_joined = highlights and between in ("", "_", ".", "::", "-")  # parts of one name
        begin = highlights.pop()[0] if is_joined else len(shown)
        shown += text[max(first, at) : min(last, end)].decode(errors="ignore")
        highlights.append((begin, len(shown)))
        at = max(at, min(last, end))
    rest = SPACES.sub(" ", text[at:end].decode(errors="ignore")).rstrip()
    return Snippet(shown + (rest if marks else rest.lstrip()) + " …" * has_after, tuple(highlights))
