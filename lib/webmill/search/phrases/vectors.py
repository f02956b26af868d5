"""Compare two blocks of positions, each with each, by vector instructions."""

from functools import reduce
from typing import Any

from llvmlite import ir

from webmill.kernel import WORD, operation

FEW, MANY = 8, 16


@operation("uint64")
def shared_values(builder: Any, few: Any, many: Any, distance: Any) -> Any:
    """A bit for each of MANY values at an address: whether it is one of FEW, plus a distance.

    The values have the type of the distance.
    """
    ours = _load(builder, few, distance.type, FEW)
    theirs = builder.sub(_load(builder, many, distance.type, MANY), _each(builder, distance, MANY))
    lanes = (builder.extract_element(ours, WORD(n)) for n in range(FEW))
    tests = [builder.icmp_unsigned("==", theirs, _each(builder, one, MANY)) for one in lanes]
    return builder.zext(builder.bitcast(reduce(builder.or_, tests), ir.IntType(MANY)), WORD)


def _load(builder: Any, address: Any, element: Any, count: int) -> Any:
    pointer = builder.inttoptr(address, ir.VectorType(element, count).as_pointer())
    return builder.load(pointer, align=1)


def _each(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))
