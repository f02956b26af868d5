"""Write and read lists in any codec. A codec of None means packed blocks.

Kernels take the address of a codec's function. Numba compiles them apart for None, without the
branches that call one, so the default pays nothing for the choice.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from webmill.index.codecs.codec import ROOM_PER_VALUE, Codec
from webmill.index.packing import CORRUPT, pack, packed_size_bound, unpack
from webmill.kernel import WORD, Array, inline, intrinsic, kernel, operation


def encoder_of(codec: Codec | None) -> int | None:
    return None if codec is None else int(codec.encoder.address)


def decoder_of(codec: Codec | None) -> int | None:
    return None if codec is None else int(codec.decoder.address)


def room_for(codec: Codec | None, values: int, list_count: int) -> Array:
    """A buffer for some lists. What stays untouched of it costs no memory."""
    size = packed_size_bound(values, list_count)
    return np.empty(size if codec is None else size + ROOM_PER_VALUE * values, np.uint8)


def encode_lists(codec: Codec | None, values: Array, offsets: Array) -> tuple[Array, Array]:
    """The bytes of the lists values[offsets[n] : offsets[n + 1]], and their offsets."""
    data = room_for(codec, len(values), len(offsets))
    addresses = np.full(len(offsets), data.ctypes.data, np.int64)
    _encode_lists(encoder_of(codec), values, offsets, addresses)
    return data[: addresses[-1] - addresses[0]], addresses - addresses[0]


def decode_lists(codec: Codec | None, at: Array, ends: Array, offsets: Array) -> Array:
    """Read a list from each address, and move that on to the list's end, or to CORRUPT."""
    values = np.empty(offsets[-1], np.uint32)
    _decode_lists(decoder_of(codec), at, ends, offsets, values)
    return values


@intrinsic
def _bytes_at(_: Any, address: Any, size: Any) -> Any:
    """numba.carray, for helpers that count no references."""
    from numba.core import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        data = builder.inttoptr(arguments[0], array.data.type)
        context.populate_array(
            array, data=data, shape=arguments[1:], strides=[WORD(1)], itemsize=WORD(1), meminfo=None
        )
        return array._getvalue()

    return types.uint8[::1](types.int64, types.int64), generate


@operation("int64")
def _call(builder: Any, address: Any, *arrays: Any) -> Any:
    function = ir.FunctionType(WORD, [array.type for array in arrays])
    return builder.call(builder.inttoptr(address, function.as_pointer()), arrays)


@inline
def write_list(encoder: int | None, values: Array, count: int, address: int) -> int:
    """Write the first count values at an address, and return the address after them."""
    if encoder is None:
        return pack(values, count, address)
    out = _bytes_at(address, ROOM_PER_VALUE * count)
    size: int = _call(encoder, values[:count], out) if count else 0
    return address + min(max(size, 0), ROOM_PER_VALUE * count)


@inline
def read_list(decoder: int | None, address: int, end: int, values: Array, count: int) -> int:
    """Fill the first count values from the bytes up to end. Return where they stop, or CORRUPT."""
    if decoder is None:
        return unpack(address, end, values, count)
    data = _bytes_at(address, max(end - address, 0))
    size: int = _call(decoder, data, values[:count]) if count else 0
    return address + size if 0 <= size <= end - address else CORRUPT


@kernel
def _encode_lists(encoder: int | None, values: Array, offsets: Array, addresses: Array) -> None:
    for n in range(offsets.size - 1):
        count = offsets[n + 1] - offsets[n]
        addresses[n + 1] = write_list(encoder, values[offsets[n] :], count, addresses[n])


@kernel
def _decode_lists(
    decoder: int | None, at: Array, ends: Array, offsets: Array, values: Array
) -> None:
    for n in range(at.size):
        count = offsets[n + 1] - offsets[n]
        at[n] = read_list(decoder, at[n], ends[n], values[offsets[n] :], count)
