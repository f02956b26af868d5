"""Compile inner loops with Numba, and give them the few machine operations that it lacks.

Numba takes a third of a second to load, so nothing here imports it before a kernel is called.
"""

import re
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from xxhash import xxh3_64_hexdigest

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

Array = np.ndarray[Any, np.dtype[Any]]

IMPORT = re.compile(r"^from (webmill[\w.]*) import (\([^)]*|.+)", re.MULTILINE)
WORD = ir.IntType(64)

# Numba makes a float of a sum of signed and unsigned integers, and checks a signed index for being
# negative. These casts cost nothing and settle which is meant.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def kernel(function: F) -> F:
    """Compile a function on first use, keep the result on disk, and run it without the GIL."""
    # Numba compiles helpers and constants into a kernel, but checks only the kernel's own file.
    # It names the cache after the function, so an edit of an import now counts too.
    function.__qualname__ += f"_{_hash_of_imports(function.__module__)}"
    return cast(F, _Deferred(function, lambda compiler: compiler.kernel(function)))


def inline(function: F) -> F:
    """Compile a helper into the kernels that call it. Python cannot call it.

    It cannot allocate either: counting references to its arrays would cost more than its work.
    """
    return cast(F, _Deferred(function, lambda compiler: compiler.inline(function)))


def operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Define an operation for kernels from a function that writes its LLVM instructions.

    The result's type is written as in Numba's signatures, such as "UniTuple(int64, 2)".
    """
    return lambda write: _Deferred(write, lambda compiler: compiler.operation(write, result))


def intrinsic(typed: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`, for an operation that needs more than LLVM's builder."""
    return _Deferred(typed, lambda compiler: compiler.intrinsic(typed))


def in_threads(function: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """Apply a function that calls kernels to each item, and return the results in order."""
    if threads == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


class _Deferred:
    """Stands for what Numba makes of a function, until Python or another kernel calls it."""

    def __init__(self, function: Callable[..., Any], make: Callable[[Any], Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self._make = function, make

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.compiled(*arguments, **named)

    @cached_property
    def compiled(self) -> Any:
        return self._make(import_module("webmill.compiler"))

    @property
    def _numba_type_(self) -> Any:
        return import_module("webmill.compiler").type_of(self.compiled)


@cache
def _hash_of_imports(module: str) -> str:
    """Of a module's source and, through them, of all the modules of webmill that it imports."""
    loader = getattr(sys.modules.get(module), "__loader__", None)
    source = loader.get_source(module) if loader else ""
    imported = (
        name
        for package, members in IMPORT.findall(source)
        for name in [package, *(f"{package}.{member}" for member in re.findall(r"\w+", members))]
        if name in sys.modules and not hasattr(sys.modules[name], "__path__")
    )
    return xxh3_64_hexdigest(" ".join([source, *map(_hash_of_imports, imported)]).encode())


@operation("int64")
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@operation("int64")
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@operation("int64")
def bit_length(builder: Any, word: Any) -> Any:
    return builder.sub(WORD(64), builder.ctlz(word, ir.IntType(1)(0)))


@operation("uint8")
def load_byte(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.IntType(8).as_pointer()))


@operation("uint64")
def load_word(builder: Any, address: Any) -> Any:
    """Read the eight bytes at an address, lowest first. The caller checks the bounds."""
    return builder.load(builder.inttoptr(address, WORD.as_pointer()), align=1)


@operation("uint64")
def prefetch(builder: Any, address: Any) -> Any:
    """Ask for the memory at an address to be brought near. Any address will do."""
    pointer, number = builder.inttoptr(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], signature)
    builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, to keep, data
    return address


@operation("uint64")
def bytes_between(builder: Any, address: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 bytes at an address: whether it lies from low to high."""
    low, span = (builder.trunc(end, ir.IntType(8)) for end in (low, builder.sub(high, low)))
    above = builder.sub(load_vector(builder, address, low.type, 64), repeated(builder, low, 64))
    return builder.bitcast(builder.icmp_unsigned("<=", above, repeated(builder, span, 64)), WORD)


@operation("uint64")
def floats_at_least(builder: Any, address: Any, least: Any) -> Any:
    """A bit for each of the 16 floats at an address: whether it is at least so large."""
    floats = load_vector(builder, address, least.type, 16)
    bits = builder.fcmp_ordered(">=", floats, repeated(builder, least, 16))
    return builder.zext(builder.bitcast(bits, ir.IntType(16)), WORD)


def load_vector(builder: Any, address: Any, element: Any, count: int) -> Any:
    return builder.load(
        builder.inttoptr(address, ir.VectorType(element, count).as_pointer()), align=1
    )


def repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@operation("uint64")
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
