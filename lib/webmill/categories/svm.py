"""Linear support vector machines, many at once, by dual coordinate descent (Hsieh et al. 2008).

Each machine is a lane of the processor's vectors, so one pass over the examples serves them all.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from scipy.sparse import csr_array

from webmill.kernel import Array, kernel, operation, signed, unsigned

LANES = 32
LANE_BYTES = 4 * LANES
MAX_PASSES = 40


def fit_lanes(examples: csr_array, signs: Array, cost: float, tolerance: float) -> Array:
    """Minimise |w|²/2 + cost * sum of max(0, 1 - sign * w.x)², for up to LANES columns of signs.

    A sign of 0 leaves an example out. Return a column of weights for each column of signs.
    """
    count, lanes = signs.shape
    padded, duals = np.zeros((2, count, LANES), np.float32)
    padded[:, :lanes] = signs
    weights = np.zeros((examples.shape[1], LANES), np.float32)
    offsets, columns = examples.indptr.astype(np.int64), np.asarray(examples.indices, np.int32)
    values = np.asarray(examples.data, np.float32)
    order, random = np.flatnonzero(signs.any(axis=1)), np.random.default_rng(0)
    for _ in range(MAX_PASSES):
        random.shuffle(order)
        moved = _descend(offsets, columns, values, order, padded, 0.5 / cost, duals, weights)
        if moved < tolerance:
            break
    return weights[:, :lanes]


@operation("int64")
def _add_lanes(builder: Any, target: Any, source: Any, factor: Any) -> Any:
    """Add factor times the LANES floats at one address to those at another."""
    kind = ir.VectorType(factor.type, LANES)
    to, of = (builder.inttoptr(address, kind.as_pointer()) for address in (target, source))
    first = builder.insert_element(kind(None), factor, ir.IntType(32)(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
    scaled = builder.fmul(factors, builder.load(of, align=4))
    builder.store(builder.fadd(builder.load(to, align=4), scaled), to, align=4)
    return target


@kernel
def _descend(
    offsets: Array,
    columns: Array,
    values: Array,
    order: Array,
    signs: Array,
    slack: float,
    duals: Array,
    weights: Array,
) -> float:
    """One pass. Return how far the duals moved, as a share of their size."""
    sums, moved, size = np.empty(LANES, np.float32), 0.0, 1e-9
    at_sums, at_weights = signed(sums.ctypes.data), signed(weights.ctypes.data)
    for row in order:
        for lane in range(LANES):
            sums[lane] = 0
        length, start, end = slack, unsigned(offsets[row]), unsigned(offsets[row + 1])
        for at in range(start, end):
            length += values[at] * values[at]
            _add_lanes(at_sums, at_weights + LANE_BYTES * columns[at], values[at])
        before = moved
        for lane in range(LANES):
            sign, dual = signs[row, lane], duals[row, lane]
            step = max((abs(sign) - sign * sums[lane] - slack * dual) / length, -dual)
            duals[row, lane], sums[lane] = dual + step, sign * step
            moved, size = moved + abs(step), size + dual + step
        if moved > before:
            for at in range(start, end):
                _add_lanes(at_weights + LANE_BYTES * columns[at], at_sums, values[at])
    return moved / size
