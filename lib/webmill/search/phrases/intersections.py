"""Find where terms stand in a row, or near one another, given the ascending positions of each.

Both kernels take some phrases. Phrase p has the words from starts[p] up to starts[p + 1], and word
w stands at laid[at[w]:ends[w]]. They fill found with a position for each match, one phrase after
another, and found_ends with where those of each phrase end.
"""

from webmill.kernel import Array, inline, kernel, signed, trailing_zeros, unsigned
from webmill.search.phrases.layout import stretch_at
from webmill.search.phrases.vectors import FEW, MANY, shared_values

STRIDE = 16  # positions that are compared at once, by vector instructions
MERGED_RATIO = 48  # a list that is longer than the other by more is galloped through
NEVER = 1 << 62


@kernel
def find_in_order(
    starts: Array, at: Array, ends: Array, laid: Array, found: Array, found_ends: Array
) -> None:
    """Intersect from the rarest word up. A word that has had its turn gets the end NEVER."""
    size = 0
    for phrase in range(found_ends.size):
        kept, ours, rarest = found[size:], found[:0], -1
        for _ in range(starts[phrase], starts[phrase + 1]):
            word = starts[phrase]
            for other in range(word + 1, starts[phrase + 1]):
                word = other if ends[other] - at[other] < ends[word] - at[word] else word
            theirs, ends[word] = laid[at[word] : ends[word]], NEVER
            if rarest < 0:
                ours, rarest = theirs, word
            else:
                ours = kept[: _followed_by(ours, theirs, word - rarest, kept)]
        found_ends[phrase] = size = size + ours.size


@inline
def _followed_by(ours: Array, theirs: Array, distance: int, kept: Array) -> int:
    """Keep our positions that have one of theirs at a distance, which may be negative."""
    count = first = at = 0
    if theirs.size < MERGED_RATIO * ours.size:
        count, first, at = _merge(ours, theirs, distance, kept)
    for n in range(max(first, count), ours.size):  # kept may be ours, and written up to count
        position, is_there = ours[n], False
        at = _stride_with(theirs, at, theirs.size, signed(position) + distance)
        wanted = theirs.dtype.type(signed(position) + distance)
        if at + STRIDE <= theirs.size:
            for i in range(STRIDE):
                is_there |= theirs[unsigned(at + i)] == wanted
        else:
            while at < theirs.size and theirs[unsigned(at)] < signed(position) + distance:
                at += 1
            if at == theirs.size:
                break
            is_there = theirs[unsigned(at)] == wanted
        kept[unsigned(count)] = position
        count += is_there
    return count


@inline
def _merge(ours: Array, theirs: Array, distance: int, kept: Array) -> tuple[int, int, int]:
    """Compare whole blocks while both lists have one. Return the count, and where each stopped."""
    count = n = at = 0
    while n + FEW <= ours.size and at + MANY <= theirs.size:
        few = signed(ours.ctypes.data) + n * ours.itemsize
        many = signed(theirs.ctypes.data) + at * theirs.itemsize
        shared = shared_values(few, many, theirs.dtype.type(distance))
        our_last = signed(ours[unsigned(n + FEW - 1)]) + distance
        their_last = signed(theirs[unsigned(at + MANY - 1)])
        while shared:
            kept[unsigned(count)] = signed(theirs[unsigned(at + trailing_zeros(shared))]) - distance
            count, shared = count + 1, shared & shared - unsigned(1)
        n, at = n + FEW * (our_last <= their_last), at + MANY * (their_last <= our_last)
    return count, n, at


@inline
def _stride_with(values: Array, at: int, end: int, wanted: int) -> int:
    """Gallop ahead, then halve, to the first stride that reaches a value or runs over the end."""
    step = STRIDE
    while at + step <= end and values[unsigned(at + step - 1)] < wanted:
        at, step = at + step, 2 * step
    while step > STRIDE:
        step >>= 1
        at += step * ((values[unsigned(min(at + step, end) - 1)] < wanted) & (at + step <= end))
    return at


@kernel
def find_near(
    starts: Array,
    at: Array,
    ends: Array,
    laid: Array,
    found: Array,
    found_ends: Array,
    slops: Array,
    stretch_starts: Array,
    signposts: Array,
    shift: int,
) -> None:
    """Matches do not overlap, and each lies in a page's own text or else wholly outside it."""
    size, uses = 0, at.copy()
    for phrase in range(found_ends.size):
        low, high = starts[phrase], starts[phrase + 1]
        _count_uses(at, ends, low, high, uses)
        widest, stretch = high - low - 1 + slops[phrase], 0
        while True:
            leader, last = _extremes(laid, at, ends, low, high, uses)
            if leader < 0:
                break
            first, is_match = signed(laid[at[leader]]), False
            if last - first <= widest:
                stretch = stretch_at(first, stretch, stretch_starts, signposts, shift)
                is_match = last < stretch_starts[(stretch | 1) + 1]
            if is_match:
                found[size], size = first, size + 1
            for word in range(low if is_match else leader, high if is_match else leader + 1):
                least = last + 1 if is_match else max(first + 1, last - widest)
                at[word] = _stride_with(laid, at[word], ends[word], least)
                while at[word] < ends[word] and laid[at[word]] < least:
                    at[word] += 1
        found_ends[phrase] = size


@inline
def _count_uses(at: Array, ends: Array, low: int, high: int, uses: Array) -> None:
    """The first use of a term stands for them all."""
    for word in range(low, high):
        uses[word], first = 0, low
        while at[first] != at[word] or ends[first] != ends[word]:
            first += 1
        uses[first] += 1


@inline
def _extremes(
    laid: Array, at: Array, ends: Array, low: int, high: int, uses: Array
) -> tuple[int, int]:
    """Of the words' next positions: whose is first, and the last. -1 if a word has run out."""
    leader, last = low, 0
    for word in range(low, high):
        if uses[word]:
            if at[word] + uses[word] > ends[word]:
                return -1, 0
            last = max(last, signed(laid[at[word] + uses[word] - 1]))
            leader = word if laid[at[word]] < laid[at[leader]] else leader
    return leader, last
