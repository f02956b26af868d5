"""Count the runs of words in a text, and pick those that are phrases by nltk's measures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, Column, encode, first_rows, gather_strings, numbers, whole
from webmill.index.spans import Segment
from webmill.kernel import Array
from webmill.mining.running_text import running_text

LONGEST = 4
PLACES = [f"word{place}" for place in range(LONGEST)]
"""Columns with the number of each word of a run among the candidates' words, then NO_WORD."""
NO_WORD = -1
JOINERS, UNDERSCORE = list(b" -"), ord("_")
MIN_PMI = 3  # for each join: eight times as often as chance would have it
PART_SHARE = 0.8  # a run that is inside a longer phrase so often is only a part of it


class Runs:
    """The runs of some words in a segment. Each is known by a key: a hash of its words."""

    def __init__(self, segment: Segment, candidates: pa.Table) -> None:
        text, (word_of, _) = running_text(segment, candidates), encode(candidates["word"])
        may_end = ~numbers(candidates["is_function_word"])
        may_end &= numbers(pc.match_substring_regex(candidates["word"], r"^\pL"))
        at = np.flatnonzero(text.candidates >= 0)
        word, is_end = word_of[text.candidates[at]], may_end[text.candidates[at]]
        page, (starts, ends) = text.pages[at], segment.tokens.extents[text.tokens[at]].T
        for beside in (starts - 1, ends):  # a piece of pg_class is no word
            is_end &= segment.text.take(beside, mode="clip") != UNDERSCORE
        goes_on = np.zeros(len(at), bool)
        goes_on[:-1] = (starts[1:] == ends[:-1] + 1) & (page[1:] == page[:-1])
        goes_on[goes_on] = np.isin(segment.text[ends[goes_on]], JOINERS)
        self._text, self._word, self._page = segment.text, word, page
        self._starts, self._ends, self._is_end, self._goes_on = starts, ends, is_end, goes_on

    def common_keys(self, least: int) -> Array:
        """Of the runs that occur at least so often."""
        counted = (np.unique(keys, return_counts=True) for _, _, keys in self._by_length())
        return np.concatenate([keys[counts >= least] for keys, counts in counted])

    def count(self, wanted: Column | None) -> Iterator[pa.Table]:
        """Rows of key, PLACES, phrase (as it is written), count and pages, for the runs with some
        keys or for all. Single words come too, without a phrase."""
        uses = np.bincount(self._word)
        used = np.flatnonzero(uses)
        yield _padded(pa.table({"key": used, PLACES[0]: used, "count": uses[used]}))
        for length, every, all_keys in self._by_length():
            kept = slice(None) if wanted is None else numbers(pc.is_in(all_keys, whole(wanted)))
            firsts, keys = every[kept], all_keys[kept]
            is_new = np.zeros(len(firsts), np.int64)
            is_new[first_rows(self._page[firsts] << 32 | encode(pa.array(keys))[0])] = 1
            columns = {PLACES[place]: self._word[firsts + place] for place in range(length)}
            extents = self._starts[firsts], self._ends[firsts + length - 1]
            columns |= {"key": keys, "phrase": gather_strings(self._text, *extents)}
            counted = pa.table(columns | {"count": np.ones_like(is_new), "pages": is_new})
            yield _padded(_summed(counted, list(columns)))

    def _by_length(self) -> Iterator[tuple[int, Array, Array]]:
        """Each length from 2 on, where the runs of that length start, and their keys."""
        firsts = np.flatnonzero(self._is_end)
        hashes = (self._word[firsts] + 1).astype(np.uint64) * GOLDEN_RATIO
        for last in range(1, LONGEST):
            firsts = firsts[is_long := self._goes_on[firsts + last - 1]]
            hashes = (hashes[is_long] + self._word[firsts + last].astype(np.uint64)) * GOLDEN_RATIO
            is_whole = self._is_end[firsts + last]
            yield last + 1, firsts[is_whole], (hashes[is_whole] >> np.uint64(1)).view(np.int64)


def frequent_runs(shares: pa.Table, least: int, most: float) -> pa.Table:
    """Single words, and runs in from least to most pages, each as it is most often written."""
    written = _summed(shares, [*PLACES, "phrase"])
    ordered = written.sort_by([("count", "descending"), ("phrase", "ascending")])
    totals = _summed(ordered, PLACES, ("phrase", "first"))
    pages = pc.field("pages")
    return totals.filter((pc.field(PLACES[1]) == NO_WORD) | ((pages >= least) & (pages <= most)))


def pick_phrases(runs: pa.Table, candidates: pa.Table, tokens: int) -> list[dict[str, Any]]:
    """Rows of `phrases`, the best first."""
    from nltk.metrics import association  # takes a second to load

    measures = {
        2: association.BigramAssocMeasures,
        3: association.TrigramAssocMeasures,
        4: association.QuadgramAssocMeasures,
    }
    words = encode(candidates["word"])[1].to_pylist()
    rows = {
        tuple(row[place] for place in PLACES if row[place] != NO_WORD): row
        for row in runs.to_pylist()
    }
    phrases, inside = [], Counter[tuple[int, ...]]()
    for run in sorted((run for run in rows if len(run) > 1), key=len, reverse=True):
        row, joins = rows[run], len(run) - 1
        marginals = row["count"], [rows[word,]["count"] for word in run], tokens
        pmi = measures[len(run)].pmi(*marginals) / joins
        if pmi < MIN_PMI or inside[run] >= PART_SHARE * row["count"]:
            continue
        for part in (run[:-1], run[1:], run[:-2], run[2:], run[1:-1]):
            inside[part] = max(inside[part], row["count"])
        score = measures[len(run)].poisson_stirling(*marginals) / joins
        terms = sorted({words[word] for word in run})
        phrases.append(row | {"terms": terms, "pmi": pmi, "score": score})
    return sorted(phrases, key=lambda row: (-row["score"], row["phrase"]))


def _summed(runs: pa.Table, keys: list[str], *more: tuple[str, str]) -> pa.Table:
    wanted = [("count", "sum"), ("pages", "sum"), *more]
    # Arrow groups by strings with 32-bit offsets several times as quickly.
    runs = runs.set_column(runs.column_names.index("phrase"), "phrase", runs["phrase"].cast("utf8"))
    totals = runs.group_by(keys, use_threads=False).aggregate(wanted)
    return totals.rename_columns([*keys, *(name for name, _ in wanted)])


def _padded(runs: pa.Table) -> pa.Table:
    for place in PLACES:
        if place not in runs.column_names:
            runs = runs.append_column(place, pa.repeat(NO_WORD, len(runs)))
    return runs
