"""Search, depth first, the closed sets whose rarest item is a given one.

Items that never part from a set join it all at once, and a set is left as soon as an item that was
passed over proves to be such a one (LCM). For maximal sets, the commonest extensions are also tried
together (MaxMiner). No earlier result is looked up, so items can be searched side by side.
"""

import numpy as np

from webmill.kernel import Array, count_ones, grown, inline, kernel, trailing_zeros, unsigned

# Each depth has a list of the items that extend its set. Those before NEXT have been passed over.
NEXT, STOP, END, SIZE = range(4)


@kernel
def project(
    item: int, offsets: Array, items: Array, bitmaps: Array, min_count: int
) -> tuple[Array, Array, int]:
    """Among the baskets with the item: the frequent items, their bitmaps and the most depths."""
    baskets, support, longest = np.empty(offsets.size, np.uint32), 0, 0
    place = np.zeros(len(bitmaps), np.int32)
    for word in range(bitmaps.shape[1]):
        bits = bitmaps[item, word]
        while bits:
            basket = 64 * word + trailing_zeros(bits)
            baskets[support], support, bits = basket, support + 1, bits & (bits - np.uint64(1))
            longest = max(longest, offsets[basket + 1] - offsets[basket])
            for at in range(unsigned(offsets[basket]), unsigned(offsets[basket + 1])):
                place[items[at]] += 1
    frequent = np.flatnonzero(place >= min_count)
    place[:] = frequent.size  # a spare row takes the bits of the other items
    for row in range(frequent.size):
        place[frequent[row]] = row
    columns = np.zeros(((support + 63) // 64, frequent.size + 1), np.uint64)
    for n in range(support):
        column, bit = columns[n >> 6], np.uint64(1) << np.uint64(n & 63)
        for at in range(unsigned(offsets[baskets[n]]), unsigned(offsets[baskets[n] + 1])):
            column[unsigned(place[items[at]])] |= bit
    return frequent, columns.T.copy(), min(longest, support - min_count + 1) + 1


@kernel
def search_closed(
    first: int,
    items: Array,
    bitmaps: Array,
    depths: int,
    min_count: int,
    max_size: int,
    only_maximal: bool,
    max_sets: int,
    max_steps: int,
) -> tuple[Array, Array, int]:
    """Return the sets' items, a row (size, support) for each set, and the steps that it took.

    Stop soon after either limit.
    """
    lists, supports = np.empty((depths, items.size), np.uint32), np.empty(items.size, np.int64)
    covers = np.empty((depths + 1, bitmaps.shape[1]), np.uint64)  # the baskets of each depth's set
    state, chosen = np.zeros((depths, 4), np.int64), np.empty(items.size, np.uint32)
    members, sets = np.empty(1 << 10, np.uint32), np.empty(1 << 8, np.int32)
    for row in range(items.size):
        lists[0, row] = row
        if items[row] == first:
            state[0, NEXT], state[0, STOP], state[0, END] = row, row + 1, items.size
    covers[0] = ~np.uint64(0)
    depth = used = found = steps = 0
    while depth >= 0 and found <= max_sets and steps <= max_steps:
        at, end, size = state[depth, NEXT], state[depth, END], state[depth, SIZE]
        if at == state[depth, STOP]:
            depth -= 1
            continue
        state[depth, NEXT], steps, child = at + 1, steps + 1, depth + 1
        support = _narrow(covers, child, depth, bitmaps, lists[depth, at])
        passed = _passed_over(lists, depth, at, covers, bitmaps, support, min_count)
        if passed < 0:
            continue
        chosen[size], size, count = lists[depth, at], size + 1, passed
        for later in range(at + 1, end):
            shared = _count(covers, child, bitmaps, lists[depth, later])
            if shared == support:
                chosen[size], size = lists[depth, later], size + 1
            elif shared >= min_count:
                _insert(lists, child, supports, passed, count, lists[depth, later], shared)
                count += 1
        stop, whole = count, size
        if only_maximal:
            stop, support = _commonest_together(
                lists, child, passed, count, covers, bitmaps, support, min_count
            )
            for joined in range(stop, count):
                chosen[whole], whole = lists[child, joined], whole + 1
        if support and whole <= max_size:
            if used + whole > members.size or 2 * found == sets.size:
                members, sets = _with_room(members, used + whole), _with_room(sets, 2 * found + 2)
            for n in range(whole):
                members[used + n] = items[chosen[n]]
            sets[2 * found], sets[2 * found + 1] = whole, support
            used, found, steps = used + whole, found + 1, steps + whole
        if size < max_size and passed < stop:
            state[child, NEXT], state[child, STOP] = passed, stop
            state[child, END], state[child, SIZE], depth = count, size, child
    return members[:used], sets[: 2 * found].reshape(-1, 2), steps


@kernel
def _with_room(array: Array, size: int) -> Array:
    return grown(array, size) if size > array.size else array


@inline
def _passed_over(
    lists: Array, depth: int, at: int, covers: Array, bitmaps: Array, support: int, min_count: int
) -> int:
    """List those that extend the new set, and count them; -1 if one is in all of its baskets."""
    kept = 0
    for earlier in range(at - 1, -1, -1):
        shared = _count(covers, depth + 1, bitmaps, lists[depth, earlier])
        if shared == support:
            return -1
        lists[depth + 1, kept] = lists[depth, earlier]
        kept += shared >= min_count
    return kept


@inline
def _commonest_together(
    lists: Array,
    depth: int,
    passed: int,
    count: int,
    covers: Array,
    bitmaps: Array,
    support: int,
    min_count: int,
) -> tuple[int, int]:
    """From where on the list can join the set at once, and their support if that is maximal."""
    first, cover = count, depth
    while first > passed and _count(covers, cover, bitmaps, lists[depth, first - 1]) >= min_count:
        first -= 1
        support, cover = _narrow(covers, depth + 1, cover, bitmaps, lists[depth, first]), depth + 1
    for other in range(first):
        if _count(covers, cover, bitmaps, lists[depth, other]) >= min_count:
            return first, 0
    return first, support


@inline
def _insert(
    lists: Array, depth: int, supports: Array, first: int, at: int, item: int, support: int
) -> None:
    """The rarest lead, so that their branches are short."""
    while at > first and supports[at - 1] > support:
        lists[depth, at], supports[at], at = lists[depth, at - 1], supports[at - 1], at - 1
    lists[depth, at], supports[at] = item, support


@inline
def _count(covers: Array, cover: int, bitmaps: Array, item: int) -> int:
    count = 0
    for word in range(bitmaps.shape[1]):
        count += count_ones(covers[unsigned(cover), word] & bitmaps[item, word])
    return count


@inline
def _narrow(covers: Array, target: int, source: int, bitmaps: Array, item: int) -> int:
    count = 0
    for word in range(bitmaps.shape[1]):
        bits = covers[unsigned(source), word] & bitmaps[item, word]
        covers[unsigned(target), word], count = bits, count + count_ones(bits)
    return count
