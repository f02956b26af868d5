"""Copy and hash bytes in a kernel, by their address and length."""

from typing import Any

import numpy as np
from llvmlite import ir

from webmill.arrays import scramble
from webmill.kernel import WORD, inline, load_up_to, operation, signed


@operation("int64")
def copy_bytes(builder: Any, target: Any, source: Any, length: Any) -> Any:
    """Return the length. The caller checks the bounds."""
    pointers = [builder.inttoptr(at, ir.IntType(8).as_pointer()) for at in (target, source)]
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [*(p.type for p in pointers), WORD])
    builder.call(memcpy, [*pointers, length, ir.IntType(1)(0)])
    return length


@inline
def hash_bytes(address: int, length: int, seed: int) -> int:
    """Good enough to stand for the bytes, even among strings that are nearly alike."""
    for at in range(address, address + length, 8):
        seed = signed(scramble(np.uint64(seed) ^ load_up_to(at, address + length)))
    return seed
