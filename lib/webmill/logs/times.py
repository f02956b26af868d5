"""Read the times of a log as seconds. Only the gaps between one user's searches matter."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.errors import WebmillError
from webmill.kernel import Array

NUMBER = r"^\d+([.,]\d+)?([eE]\+?\d+)?$"
COMPACT = r"^(19|20)\d{12}$"
DAY_AND_CLOCK = (
    r"(?i)^(?P<day>.{6,30}?)[ ,T:]+(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\pZ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$"
)
# Taking the day for the month can only cut a session that spans midnight.
DAYS = ["%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d", "%d-%b-%Y", "%b-%d-%Y", "%a-%d-%b-%Y"]
MAX_SECONDS = 1 << 36  # 2,000 years either side of 1970; a larger number is in smaller units
TRIED_FIRST = 16
LOCAL, ZONED = pa.timestamp("us"), pa.timestamp("us", "UTC")
UNITS = {"seconds": 1, "days": 86_400}
SPREADSHEET_DAY = 45_000  # in 2023


def seconds_of(written: pa.Array, time_format: str | None) -> Array:
    """Whole seconds, as floats, and NaN for what is no time."""
    if pa.types.is_integer(written.type):
        return _in_range(_floats(written))
    if unit := UNITS.get(time_format or ""):
        return _in_range((unit * _floats(_only_numbers(written))).round(1))
    for kind in () if time_format else (pa.float64(), LOCAL, ZONED):
        with suppress(pa.ArrowInvalid):  # Arrow's own parsers are quick, but take all or nothing
            written[:TRIED_FIRST].cast(kind)
            seconds = _numeric(written) if kind == pa.float64() else _iso(kind, written)
            if not np.isnan(seconds := _in_range(seconds)).any():
                return seconds
    encoded = pc.dictionary_encode(written.fill_null(""))
    distinct = pc.utf8_trim(encoded.dictionary, ' "[]\xa0')
    seconds = _formatted(distinct, time_format) if time_format else _in_any_form(distinct)
    return _in_range(seconds).take(numbers(encoded.indices))


def _in_range(seconds: Array) -> Array:
    return np.where(abs(seconds) < MAX_SECONDS, np.floor(seconds), np.nan)


def _floats(values: pa.Array) -> Array:
    return numbers(values.cast(pa.float64(), safe=False))


def _only_numbers(written: pa.Array) -> pa.Array:
    numerals = pc.if_else(pc.match_substring_regex(written, NUMBER), written, None)
    return pc.replace_substring(numerals, ",", ".")


def _numeric(written: pa.Array) -> Array:
    """Seconds, or thousandths, millionths or billionths of them, or 20240131235959."""
    values = _floats(written)
    if len(values) > 1 and (abs(values - SPREADSHEET_DAY) < 5000).all() and (values % 1 > 0).any():
        raise WebmillError(
            f"a log's time of {values[0]} may be a spreadsheet's day: "
            "set logs.time_format to days or to seconds"
        )
    if not (values >= MAX_SECONDS).any():
        return values
    for _ in range(3):
        values = np.where(values >= MAX_SECONDS, values / 1000, values)
    compact = pc.if_else(pc.match_substring_regex(written, COMPACT), written, None)
    return _either(_formatted(compact, "%Y%m%d%H%M%S"), values)


def _iso(kind: pa.DataType, written: pa.Array) -> Array:
    with_clock = pc.if_else(pc.greater(pc.binary_length(written), len("2024-01-31")), written, None)
    return _floats(with_clock.cast(kind).cast(pa.int64())) / 1e6


def _formatted(written: pa.Array, time_format: str) -> Array:
    return _floats(pc.strptime(written, time_format, "s", error_is_null=True).cast(pa.int64()))


def _in_any_form(written: pa.Array) -> Array:
    found = pc.extract_regex(written, DAY_AND_CLOCK)

    def part(name: str) -> pa.Array:
        return pc.ascii_lower(pc.struct_field(found, name).fill_null(""))

    def number(name: str) -> Array:
        return _floats(pc.ascii_lpad(part(name), 1, "0"))

    def says(name: str, text: str) -> Array:
        return numbers(pc.equal(part(name), text))

    days = pc.dictionary_encode(part("day"))
    dashed = pc.replace_substring_regex(days.dictionary, "[-/., ]+", "-")
    midnights = _either(*(_formatted(dashed, day) for day in DAYS))[numbers(days.indices)]
    hour = np.where(says("half", ""), number("hour"), number("hour") % 12 + 12 * says("half", "pm"))
    zone = np.where(says("sign", "-"), -1, 1) * (60 * number("hours") + number("minutes"))
    clock = 60 * (60 * hour + number("minute") - zone) + number("second")
    return _either(midnights + clock, _numeric(_only_numbers(written)))


def _either(first: Array, *others: Array) -> Array:
    for other in others:
        first = np.where(np.isnan(first), other, first)
    return first
