import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill.index.codecs import CORRUPT
from webmill.index.codecs.registry import BUILT_IN, find_codec
from webmill.index.coding import decode_lists, encode_lists

VALUES = st.integers(0, 32).flatmap(lambda bits: st.integers(0, (1 << bits) - 1))
LISTS = st.lists(st.tuples(VALUES, st.sampled_from([1, 1, 1, 2, 127, 128])), min_size=1).map(
    lambda runs: [value for value, times in runs for _ in range(times)]
)


def encoded(name, values):
    offsets = np.array([0, len(values)])
    return encode_lists(find_codec(name), np.array(values, np.uint32), offsets)[0].tobytes()


def decoded(name, coded, count):
    """The values and the bytes that they took, or None."""
    data = np.frombuffer(coded, np.uint8)
    at = np.array([data.ctypes.data])
    values = decode_lists(find_codec(name), at, at + len(data), np.array([0, count]))
    return None if at[0] == CORRUPT else (values.tolist(), at[0] - data.ctypes.data)


def as_bytes(bits):
    bits = bits.replace(" ", "")
    size = (len(bits) + 7) // 8
    return int(bits.ljust(8 * size, "0"), 2).to_bytes(size)


def gamma(z):
    return "1" * (z.bit_length() - 1) + "0" + f"{z:b}"[1:]


def delta(z):
    return gamma(z.bit_length()) + f"{z:b}"[1:]


def golomb(zs):
    b = math.ceil(0.69 * sum(zs) / len(zs))
    k, bits = (b - 1).bit_length(), delta(b)
    for quotient, remainder in (divmod(z - 1, b) for z in zs):
        tail, width = (remainder, k - 1) if remainder < 2**k - b else (remainder + 2**k - b, k)
        bits += "1" * quotient + "0" + f"{tail | 1 << width:b}"[1:]
    return bits


@pytest.mark.parametrize(
    ("name", "zs", "bits"),
    [
        ("gamma", [1, 2, 3, 4, 5, 8], "0 100 101 11000 11001 1110000"),
        ("gamma", [1, 2, 1, 1, 4, 8, 5], "01000011000111000011001"),
        ("delta", [1, 2, 4, 8, 17], "0 1000 10100 11000000 110010001"),
        ("delta", [1, 9, 3, 1, 17], "01100000110010110010001"),
        # The ones at the end bring the mean down until b is 3. Then comes a list whose b is 4.
        ("golomb", [*range(1, 9), 1], delta(3) + "00 010 011 100 1010 1011 1100 11010 00"),
        ("golomb", [1, 4, 5, 9], delta(4) + "000 011 1000 11000"),
        ("golomb", [1, 1, 2], delta(1) + "0 0 10"),
        # The gaps of 1, 2, 3, 4, 6, 7 give (1-4), (6-7): at 1 for 4, then 2 further on for 2.
        ("intervals", [1, 1, 1, 1, 2, 1], "0 11000 100 100"),
    ],
)
def test_worked_examples_of_bit_codes(name, zs, bits):
    values = [z - 1 for z in zs]
    assert encoded(name, values) == as_bytes(bits)
    assert decoded(name, as_bytes(bits), len(zs)) == (values, len(as_bytes(bits)))


@pytest.mark.parametrize(
    ("name", "values", "coded"),
    [
        ("vbyte", [18, 81, 274, 0], as_bytes("00100100 10100010 00000101 00100100 00000000")),
        ("packed", [1, 2, 1, 4, 1], b"\x03\x51\x18"),
        ("packed", [0] * 128 + [1], b"\x00\x01\x01"),
    ],
)
def test_worked_examples_of_byte_codes(name, values, coded):
    assert encoded(name, values) == coded
    assert decoded(name, coded, len(values)) == (values, len(coded))


@given(LISTS)
def test_bit_codes_follow_their_definitions(values):
    zs = [value + 1 for value in values]
    assert encoded("gamma", values) == as_bytes("".join(map(gamma, zs)))
    assert encoded("delta", values) == as_bytes("".join(map(delta, zs)))
    assert encoded("golomb", values) == as_bytes(golomb(zs))


@given(LISTS, st.binary(max_size=9))
def test_a_list_reads_back_whatever_follows_but_not_if_it_is_cut_short(values, following):
    for name in BUILT_IN:
        coded = encoded(name, values)
        assert decoded(name, coded + following, len(values)) == (values, len(coded))
        assert decoded(name, coded[:-1], len(values)) is None


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        ("gamma", gamma(2**32 + 1)),
        ("gamma", gamma(2**70)),
        ("delta", delta(2**32 + 1)),
        ("delta", delta(2**70)),
        ("golomb", delta(2**31) + "110" + "0" * 31),
        ("intervals", gamma(1) + gamma(2)),
        ("vbyte", "0010000 1" + "0000000 1" * 3 + "0000000 0"),
        ("packed", f"{33:08b}" + "0" * 40),
    ],
)
def test_a_number_that_is_too_large_is_damage(name, bits):
    assert decoded(name, as_bytes(bits), 1) is None
