"""Compile inner loops with Numba, and give them the few machine operations that it lacks."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.types.containers import StarArgTuple
from numba.extending import intrinsic

from webmill.kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

Array = np.ndarray[Any, np.dtype[Any]]

# Numba makes a float of a sum of signed and unsigned integers, and checks a signed index for being
# negative. These casts cost nothing and settle which is meant.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def kernel(function: F) -> F:
    """Compile a function on first use, keep the result on disk, and run it without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = KernelCache(function)
    compiled.compile = partial(compiled._cache.in_turn, compiled.compile)
    return cast(F, compiled)


def inline(function: F) -> F:
    """Compile a helper into the kernels that call it. Python cannot call it.

    It cannot allocate either: counting references to its arrays would cost more than its work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(F, numba.njit(forceinline=True, _nrt=False, **options)(function))


def in_threads(function: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """Apply a function that calls kernels to each item, and return the results in order."""
    if threads == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define an operation for kernels from a function that writes its LLVM instructions."""

    def define(write: Callable[..., Any]) -> Callable[..., Any]:
        def typed(_: Any, *arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = numba.core.cgutils.unpack_tuple(builder, packed[0])
                return write(builder, *values)

            return result(StarArgTuple.from_types(arguments)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return define


WORD = ir.IntType(64)


@operation(types.int64)
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@operation(types.int64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@operation(types.int64)
def bit_length(builder: Any, word: Any) -> Any:
    return builder.sub(WORD(64), builder.ctlz(word, ir.IntType(1)(0)))


@operation(types.uint8)
def load_byte(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.IntType(8).as_pointer()))


@operation(types.uint64)
def load_word(builder: Any, address: Any) -> Any:
    """Read the eight bytes at an address, lowest first. The caller checks the bounds."""
    return builder.load(builder.inttoptr(address, WORD.as_pointer()), align=1)


@operation(types.uint64)
def bytes_between(builder: Any, address: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 bytes at an address: whether it lies from low to high."""
    low, span = (builder.trunc(end, ir.IntType(8)) for end in (low, builder.sub(high, low)))
    above = builder.sub(_load_vector(builder, address, low.type, 64), _repeat(builder, low, 64))
    return builder.bitcast(builder.icmp_unsigned("<=", above, _repeat(builder, span, 64)), WORD)


@operation(types.uint64)
def floats_at_least(builder: Any, address: Any, least: Any) -> Any:
    """A bit for each of the 16 floats at an address: whether it is at least so large."""
    floats = _load_vector(builder, address, least.type, 16)
    bits = builder.fcmp_ordered(">=", floats, _repeat(builder, least, 16))
    return builder.zext(builder.bitcast(bits, ir.IntType(16)), WORD)


def _load_vector(builder: Any, address: Any, element: Any, count: int) -> Any:
    return builder.load(
        builder.inttoptr(address, ir.VectorType(element, count).as_pointer()), align=1
    )


def _repeat(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@operation(types.uint64)
def store_word(builder: Any, address: Any, word: Any) -> Any:
    builder.store(word, builder.inttoptr(address, WORD.as_pointer()), align=1)
    return word


@inline
def load_up_to(address: int, end: int) -> np.uint64:
    """The eight bytes at an address, with zeros for those that lie at or beyond the end."""
    if address + 8 <= end:
        return np.uint64(load_word(address))
    word = np.uint64(0)
    for step in range(end - address):
        word |= np.uint64(load_byte(address + step)) << np.uint64(8 * step)
    return word


@kernel
def grown(array: Array, size: int) -> Array:
    """Copy an array into one of at least this size, doubling so that appends stay linear."""
    larger = np.empty(max(size, 2 * array.size), array.dtype)
    for i in range(array.size):
        larger[i] = array[i]
    return larger
