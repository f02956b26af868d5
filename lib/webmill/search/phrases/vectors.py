"""Compare two blocks of positions, each with each, by vector instructions."""

from functools import reduce
from typing import Any

from llvmlite import ir

from webmill.kernel import WORD, load_vector, operation, repeated

FEW, MANY = 8, 16


@operation("uint64")
def shared_values(builder: Any, few: Any, many: Any, distance: Any) -> Any:
    """A bit for each of MANY values at an address: whether it is one of FEW, plus a distance.

    The values have the type of the distance.
    """
    ours = load_vector(builder, few, distance.type, FEW)
    theirs = load_vector(builder, many, distance.type, MANY)
    theirs = builder.sub(theirs, repeated(builder, distance, MANY))
    lanes = (builder.extract_element(ours, WORD(n)) for n in range(FEW))
    tests = [builder.icmp_unsigned("==", theirs, repeated(builder, one, MANY)) for one in lanes]
    return builder.zext(builder.bitcast(reduce(builder.or_, tests), ir.IntType(MANY)), WORD)
