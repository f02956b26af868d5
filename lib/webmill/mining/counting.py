"""Count Apriori's candidates: the unions of two frequent sets that differ in their last item.

Sets with one prefix form a family. The kernels count every pair of a family's members, by
whichever of two ways is cheaper for it. Looking up a candidate's other subsets would cost more
than counting it, so none is pruned beforehand.
"""

import numpy as np

from webmill.kernel import Array, count_ones, grown, inline, kernel, trailing_zeros

# Costs in tenths of a nanosecond, by which the cheaper way is chosen.
WORD_COST, ITEM_COST, BASKET_COST = 4, 10, 60


@kernel
def count_candidates(
    sets: Array,
    first: int,
    last: int,
    offsets: Array,
    items: Array,
    bitmaps: Array,
    at_least: int,
    limit: int,
) -> Array:
    """Extend each of sets[first:last] by the last item of each later member of its family.

    sets has a row of ascending items for each set, and its rows are in order. Return a row (set,
    item, count) for each candidate in at least so many baskets. Stop soon after limit rows.
    """
    depth, words = sets.shape[1] - 1, bitmaps.shape[1]
    mean_size = items.size / max(offsets.size - 1, 1)
    # prefixes[d] marks the baskets that hold the first d items of the current set.
    prefixes = np.full((depth + 1, words), ~np.uint64(0))
    place = np.full(len(bitmaps), -1, np.int32)
    found, size = np.empty(1 << 12, np.int32), 0
    row, marked = first, -1
    while row < last and size <= 3 * limit:
        end = row + 1
        while end < len(sets) and _shared_items(sets, row, end) == depth:
            end += 1
        members, leaders = end - row, min(end, last) - row
        if members > 1:
            for d in range(_shared_items(sets, row, marked) if marked >= 0 else 0, depth):
                for word in range(words):
                    prefixes[d + 1, word] = prefixes[d, word] & bitmaps[sets[row, d], word]
            marked, prefix, lasts = row, prefixes[depth], sets[row:end, depth]
            if members > 8 and _walking_is_cheaper(prefix, members, mean_size):
                counts = _count_by_walking(prefix, lasts, leaders, offsets, items, bitmaps, place)
            else:
                counts = _count_by_bitmaps(prefix, lasts, leaders, bitmaps)
            if size + 3 * counts.size > found.size:
                found = grown(found, size + 3 * counts.size)
            size = _keep_frequent(counts, row, lasts, at_least, found, size)
        row = end
    return found[:size].reshape(-1, 3)


@inline
def _shared_items(sets: Array, one: int, other: int) -> int:
    """How many leading items two sets share, their last ones aside."""
    shared = 0
    while shared < sets.shape[1] - 1 and sets[one, shared] == sets[other, shared]:
        shared += 1
    return shared


@kernel
def _walking_is_cheaper(prefix: Array, members: int, mean_size: float) -> bool:
    baskets = used_words = 0
    for word in range(prefix.size):
        baskets += count_ones(prefix[word])
        used_words += prefix[word] != 0
    held = min(mean_size, members) / 2
    walking = baskets * (BASKET_COST + ITEM_COST * (mean_size + held * held / 2))
    return walking < WORD_COST * used_words * members * (members + 3) / 2


@kernel
def _count_by_bitmaps(prefix: Array, lasts: Array, leaders: int, bitmaps: Array) -> Array:
    """counts[i, j] is the support of the prefix with the items i and j, for i < j."""
    used, width = np.empty(prefix.size, np.uint32), 0
    for word in range(prefix.size):
        used[width] = word
        width += prefix[word] != 0
    rows = np.empty((lasts.size, width), np.uint64)
    for member in range(lasts.size):
        for word in range(width):
            rows[member, word] = prefix[used[word]] & bitmaps[lasts[member], used[word]]
    counts = np.empty((leaders, lasts.size), np.int32)
    for i in range(leaders):
        for j in range(i + 1, lasts.size):
            count = 0
            for word in range(width):
                count += count_ones(rows[i, word] & rows[j, word])
            counts[i, j] = count
    return counts


@kernel
def _count_by_walking(
    prefix: Array,
    lasts: Array,
    leaders: int,
    offsets: Array,
    items: Array,
    bitmaps: Array,
    place: Array,
) -> Array:
    """The same counts, from the baskets that hold the prefix. place is all -1 between calls."""
    counts, held = np.zeros((leaders, lasts.size), np.int32), np.empty(lasts.size + 1, np.uint32)
    for member in range(lasts.size):
        place[lasts[member]] = member
    for word in range(prefix.size):
        bits = np.uint64(0)
        for member in range(leaders):
            bits |= prefix[word] and bitmaps[lasts[member], word] & prefix[word]
        while bits:
            basket, size = 64 * word + trailing_zeros(bits), 0
            bits &= bits - np.uint64(1)
            for at in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
                held[np.uint64(size)] = place[items[at]]
                size += place[items[at]] >= 0
            for i in range(size):
                if held[i] >= leaders:
                    break
                for j in range(np.uint64(i + 1), np.uint64(size)):
                    counts[held[i], held[j]] += 1
    for member in range(lasts.size):
        place[lasts[member]] = -1
    return counts


@inline
def _keep_frequent(
    counts: Array, row: int, lasts: Array, at_least: int, found: Array, size: int
) -> int:
    for i in range(len(counts)):
        for j in range(i + 1, lasts.size):
            found[size], found[size + 1], found[size + 2] = row + i, lasts[j], counts[i, j]
            size += 3 * (counts[i, j] >= at_least)
    return size
