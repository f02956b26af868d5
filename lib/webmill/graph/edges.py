"""Edges as two columns of numbers. There are many, so nothing here copies them more than once."""

import numpy as np
import pyarrow as pa

from webmill.kernel import Array, kernel

NO_NODE = np.uint32(0xFFFFFFFF)


class NodeRows:
    """Finds the numbers of nodes among those of one block, out of so many."""

    def __init__(self, nodes: Array, blocks: int = 1) -> None:
        self._shift = blocks.bit_length() - 1  # they are a power of two
        places = nodes >> self._shift
        self._rows = np.empty(places.max(initial=0) + 1, np.uint32)
        self._rows[places] = np.arange(len(places), dtype=np.uint32)

    def __call__(self, wanted: pa.ChunkedArray) -> Array:
        return looked_up(self._rows, wanted, self._shift)


def looked_up(values: Array, keys: pa.ChunkedArray, shift: int = 0) -> Array:
    """values[keys >> shift], without the wider copy of the keys that NumPy would make."""
    found, done = np.empty(len(keys), np.uint32), 0
    for chunk in filter(len, keys.chunks):
        _look_up(values, chunk.to_numpy(), shift, found[done:])
        done += len(chunk)
    return found


def simple_edges(edges: pa.Table) -> dict[str, Array]:
    """Each edge once, by target and then by source. Self-links and those with NO_NODE go."""
    pairs, count = np.empty(len(edges), np.uint64), 0
    for batch in filter(len, edges.to_batches()):
        count += _pack(batch["source"].to_numpy(), batch["target"].to_numpy(), pairs[count:])
    pairs[:count].sort()
    sources, targets = _unpack(pairs[:count])
    return {"source": sources, "target": targets}


def are_first(values: Array) -> Array:
    """Which of some ordered values differ from the one before."""
    return np.append(np.ones(min(len(values), 1), bool), values[1:] != values[:-1])


@kernel
def _look_up(values: Array, keys: Array, shift: int, found: Array) -> None:
    for row in range(keys.size):
        found[row] = values[np.uint64(keys[row] >> shift)]


@kernel
def _pack(sources: Array, targets: Array, pairs: Array) -> int:
    count = 0
    for row in range(sources.size):
        source, target = sources[row], targets[row]
        pairs[count] = np.uint64(target) << np.uint64(32) | source
        count += source != target and source != NO_NODE and target != NO_NODE
    return count


@kernel
def _unpack(pairs: Array) -> tuple[Array, Array]:
    sources, targets, count = np.empty(pairs.size, np.uint32), np.empty(pairs.size, np.uint32), 0
    for row in range(pairs.size):
        sources[count], targets[count] = pairs[row], pairs[row] >> np.uint64(32)
        count += row == 0 or pairs[row] != pairs[row - 1]
    return sources[:count], targets[:count]
