"""Group the pages that a chain of copies joins."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, first_rows, numbers
from webmill.copies import minhash
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import Shingles, digests_of, resemblances, shingle, words_of
from webmill.copies.tables import COPIES, MATCHES
from webmill.kernel import Array


def find_copies(ids: Column, texts: Column, settings: CopySettings) -> tuple[pa.Table, int]:
    """The table `copies` of texts that fit in memory, and how many pairs were compared."""
    shingles = shingle(words_of(texts), settings.shingle_words)
    pages = pa.table({"id": ids, "digest": digests_of(texts), "row": np.arange(len(ids))})
    twins, distinct = split_twins(pages.filter(np.diff(shingles.offsets) > 0))
    rows, digests = numbers(distinct["row"]), numbers(distinct["digest"])
    bands = minhash.bands(minhash.sketch(shingles)[rows], rows, digests, settings.threshold)
    rows, pairs = np.unique(minhash.candidates(bands, settings.threshold), return_inverse=True)
    sets = shingles.take(rows).as_sets()
    near = near_matches(pages.take(rows), sets, pairs[0], pairs[1], settings.threshold)
    return name_groups(pa.concat_tables([twins, near])), len(pairs[0])


def split_twins(pages: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The matches of the pages with equal digests, and one page for each digest."""
    codes = encode(pages["digest"])[0]
    twins = pages.filter(np.bincount(codes)[codes] > 1)
    matches = _matches(twins, numbers(twins["digest"]), np.ones(len(twins)))
    return matches, pages.take(first_rows(codes))


def near_matches(
    pages: pa.Table, sets: Shingles, these: Array, those: Array, threshold: float
) -> pa.Table:
    """Compare pairs of rows. However many pairs match, each page needs one row to tell of it."""
    scores = resemblances(sets, these, those)
    these, those, scores = (column[scores >= threshold] for column in (these, those, scores))
    best = np.zeros(len(pages))
    np.maximum.at(best, np.append(these, those), np.tile(scores, 2))
    joins = numbers(pages["digest"])[components(these, those, len(pages))]
    return _matches(pages, joins, best).filter(best > 0)


def name_groups(matches: pa.Table) -> pa.Table:
    """A group is named after its shortest id, which as a rule is the plainest address."""
    keys = {"length": pc.binary_length(matches["id"]), "id": matches["id"]}
    matches = matches.take(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]))
    ends = np.append(numbers(matches["digest"]), numbers(matches["joins"]))
    codes, digests = encode(pa.array(ends))  # in the order of their first pages
    texts, joined = np.split(codes, 2)
    best = np.zeros(len(digests))
    np.maximum.at(best, texts, numbers(matches["resemblance"]))
    names, groups = matches["id"].take(first_rows(texts)), components(texts, joined, len(digests))

    pages = first_rows(encode(matches["id"])[0])
    texts = texts[pages]
    columns = {
        "id": matches["id"].take(pages),
        "group_id": names.take(groups[texts]),
        "group_size": np.bincount(groups[texts])[groups[texts]],
        "exact_id": names.take(texts),
        "resemblance": best[texts],
    }
    return COPIES.conform(columns).sort_by("id")


def components(these: Array, those: Array, count: int) -> Array:
    """For each node, the lowest that edges join it to. SciPy's takes longer to load than this."""
    roots = np.arange(count)
    while len(these):
        np.minimum.at(roots, np.maximum(these, those), np.minimum(these, those))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        is_open = roots[these] != roots[those]
        these, those = roots[these[is_open]], roots[those[is_open]]
    return roots


def _matches(pages: pa.Table, joins: Array, scores: Array) -> pa.Table:
    found = {"joins": joins, "resemblance": scores}
    return MATCHES.conform({"id": pages["id"], "digest": pages["digest"], **found})
