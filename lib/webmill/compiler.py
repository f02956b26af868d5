"""Hand the functions of `kernel.py` to Numba."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import cgutils, sigutils
from numba.core.registry import cpu_target
from numba.core.types.containers import StarArgTuple
from numba.extending import intrinsic as intrinsic

from webmill.kernel_cache import KernelCache

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    compiled._cache = KernelCache(function)
    compiled.compile = partial(compiled._cache.in_turn, compiled.compile)
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    return numba.njit(forceinline=True, _nrt=False, no_cpython_wrapper=True, **OPTIONS)(function)


def operation(write: Callable[..., Any], result: Any) -> Any:
    _, kind = sigutils.normalize_signature(f"{result}()" if isinstance(result, str) else result())

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        return write(builder, *cgutils.unpack_tuple(builder, packed[0]))

    def typed(_: Any, *arguments: Any) -> Any:
        return kind(StarArgTuple.from_types(arguments)), generate

    return intrinsic(typed)


def type_of(compiled: Any) -> Any:
    cpu_target.typing_context.refresh()  # it may have been made since the compiler last looked
    return cpu_target.typing_context.resolve_value_type(compiled)
