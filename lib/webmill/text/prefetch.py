from typing import Any

from llvmlite import ir
from numba.core import types

from webmill.kernel import operation


@operation(types.int64)
def prefetch(builder: Any, address: Any) -> Any:
    """Ask for the memory at an address to be brought near. No address is an error."""
    pointer, number = builder.inttoptr(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
    builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, keep, as data
    return address
