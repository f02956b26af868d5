"""Find which new texts share a long run of words with which old ones."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, first_rows, numbers, offsets_of, owners, ranges
from webmill.copies.passages import covering
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import Shingles, are_among, resemblances, shingle, words_of
from webmill.kernel import Array

MAX_HOLDERS = 10  # old texts paired through one fingerprint: a licence has thousands
COPY_RESEMBLANCE = 0.9


def winnow(shingles: Shingles, window: int) -> tuple[Array, Array]:
    """The least hash of each window, with its text. A text with fewer hashes is one window."""
    # A window of padding after each text keeps the texts apart.
    sizes = np.diff(shingles.offsets)
    starts = offsets_of(sizes + window)
    least = np.full(starts[-1], np.iinfo(np.uint64).max)
    least[ranges(starts[:-1], sizes)] = shingles.hashes
    width = 1
    while step := min(width, window - width):
        least, width = np.minimum(least[:-step], least[step:]), width + step
    counts = np.maximum(sizes - window + 1, sizes > 0)
    least, texts = least[ranges(starts[:-1], counts)], owners(offsets_of(counts))
    is_new = np.ones(len(least), bool)
    is_new[1:] = (least[1:] != least[:-1]) | (texts[1:] != texts[:-1])
    return least[is_new], texts[is_new]


def fingerprints(texts: Column, run_words: int) -> tuple[Array, Array]:
    """Two texts that share a run of so many words share one of these."""
    width = run_words // 2
    prints, holders = winnow(shingle(words_of(texts), width), run_words - width + 1)
    return prints.view(np.int64), holders


def pair_holders(new: pa.Table, old: pa.Table) -> pa.Table:
    """Given rows of id, digest and print, pair the new pages with old ones that share a print."""
    old = old.filter(pc.is_in(old["print"], new["print"]))
    old = old.sort_by([(name, "ascending") for name in ("print", "digest", "id")])
    old = old.take(first_rows(numbers(old["print"]) ^ numbers(old["digest"])))
    held, wanted = numbers(old["print"]), numbers(new["print"])
    firsts = np.searchsorted(held, wanted)
    counts = np.minimum(np.searchsorted(held, wanted, "right") - firsts, MAX_HOLDERS)
    children, parents = owners(offsets_of(counts)), ranges(firsts, counts)
    pairs = encode(new["id"])[0].astype(np.int64)[children] << 32 | encode(old["id"])[0][parents]
    rows = first_rows(pairs)
    return pa.table({"id": new["id"].take(children[rows]), "parent": old["id"].take(parents[rows])})


def inheritance(texts: Column, children: Array, parents: Array, settings: CopySettings) -> pa.Table:
    """For pairs of texts: the child's words in long shared runs, their share, and resemblance."""
    words, width = words_of(texts), settings.inherited_words
    runs, lengths = shingle(words, width), np.diff(words.offsets)
    hashes = np.split(runs.hashes, runs.offsets[1:-1])

    def shared_words(child: int, parent: int) -> int:
        is_shared = are_among(hashes[child], hashes[parent]) & (lengths[child] >= width)
        starts = np.flatnonzero(is_shared)
        return int(covering(starts, starts + width, lengths[child]).sum())

    shared = np.array([*map(shared_words, children, parents)], np.int64)
    sets = shingle(words, settings.shingle_words).as_sets()
    columns = {"shared_words": shared, "share": shared / np.maximum(lengths[children], 1)}
    return pa.table(columns | {"resemblance": resemblances(sets, children, parents)})
