"""Copy and hash bytes in a kernel, by their address and length."""

from typing import Any

from llvmlite import ir

from webmill.kernel import WORD, inline, load_up_to, operation, signed

SPREAD = 0x5851F42D4C957F2D  # odd, with its bits well mixed


@operation("int64")
def copy_bytes(builder: Any, target: Any, source: Any, length: Any) -> Any:
    """Return the length. The caller checks the bounds."""
    pointers = [builder.inttoptr(at, ir.IntType(8).as_pointer()) for at in (target, source)]
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [*(p.type for p in pointers), WORD])
    builder.call(memcpy, [*pointers, length, ir.IntType(1)(0)])
    return length


@inline
def hash_bytes(address: int, length: int, seed: int) -> int:
    """Its upper half is the better one."""
    for at in range(address, address + length, 8):
        seed = (seed ^ seed >> 29 ^ signed(load_up_to(at, address + length))) * SPREAD
    return seed
