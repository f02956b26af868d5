"""What a codec is, and how it is compiled so that the index's kernels can call it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webmill.kernel import Array

ROOM_PER_VALUE = 16
MAX_VALUE = (1 << 32) - 1


@dataclass(frozen=True)
class Codec:
    """Two functions, in the Python that Numba compiles. Values are uint32, and bytes are uint8.

    Lists are never empty. Their values are from 0 and mostly small: a gap of 1 arrives as 0.
    """

    encode: Callable[[Array, Array], int]
    """(values, out) -> the bytes written. out is not cleared, and has 16 bytes for each value."""
    decode: Callable[[Array, Array], int]
    """(data, values) -> the bytes read to fill values, or CORRUPT. Other lists may follow."""

    @cached_property
    def encoder(self) -> Any:
        return _compile(self.encode, "int64(uint32[::1], uint8[::1])")

    @cached_property
    def decoder(self) -> Any:
        return _compile(self.decode, "int64(uint8[::1], uint32[::1])")


def _compile(function: Any, signature: str) -> Any:
    """A C function, whose address the kernels take: so they compile once for all codecs."""
    import numba

    function = getattr(function, "py_func", function)
    if not function.__module__.startswith("webmill."):
        return numba.cfunc(signature, boundscheck=True)(function)
    with suppress(RuntimeError):  # there is nowhere to keep a cache
        return numba.cfunc(signature, cache=True, error_model="numpy")(function)
    return numba.cfunc(signature, error_model="numpy")(function)
