"""Find the searches in a web server's log, in the common or the combined format."""

import re
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from webmill.logs.settings import LogSettings
from webmill.table import STRING

# address - - [31/Jan/2024:23:59:59 +0100] "request" status bytes "referrer" "agent"
STAMP = r' \[\d\d/\w{3}/\d{4}(:\d\d){3} [+-]\d{4}\] "'
SECONDS = len("31/Jan/2024:23:59:"), len("31/Jan/2024:23:59:59")
ROBOT = r'(?i)" "[^"]*(bot\b|crawler|spider|slurp)'


def is_access_log(head: str) -> bool:
    """In a table, a tab or a quote comes before a line of a log that someone searched for."""
    return bool(re.search(rf'(?m)^[^\t"\n]*{STAMP}\w', head))


def searches_in(lines: pa.Array, settings: LogSettings) -> pa.Table:
    """The user, time and query of each search that was answered, and was not a robot's."""
    parameter = f"[?&](?:{'|'.join(map(re.escape, settings.parameters))})="
    search = rf'^[^"]*{STAMP}\w+ {re.escape(settings.path)}[^ "]*{parameter}[^"]*" [23]\d\d'
    lines = lines.filter(pc.match_substring_regex(lines, search))
    quoted = pc.split_pattern(lines, '"', max_splits=2)
    if pc.any(is_robot := pc.match_substring_regex(pc.list_element(quoted, 2), ROBOT)).as_py():
        quoted = quoted.filter(pc.invert(is_robot))

    start = pc.split_pattern(pc.list_element(quoted, 0), " [", max_splits=1, reverse=True)
    # Only the address is the user: a syslog's date before it would make everyone a new one.
    who = pc.split_pattern(pc.list_element(start, 0), " ", max_splits=2, reverse=True)
    address = _last(pc.split_pattern(pc.list_element(who, 0), " ", max_splits=1, reverse=True))
    typed = _last(pc.split_pattern_regex(pc.list_element(quoted, 1), parameter, max_splits=1))
    for end in " &":
        typed = pc.list_element(pc.split_pattern(typed, end, max_splits=1), 0)
    return pa.table({"user": address, "time": _seconds(_last(start)), "query": _decoded(typed)})


def _last(lists: pa.Array) -> pa.Array:
    return lists.values.take(pc.subtract(lists.offsets[1:], 1))


def _seconds(stamps: pa.Array) -> pa.Array:
    """strptime is slow, so it reads each minute once."""
    minutes = pc.dictionary_encode(pc.binary_replace_slice(stamps, *SECONDS, ""))
    parsed = pc.strptime(minutes.dictionary, "%d/%b/%Y:%H:%M: %z] ", "s", error_is_null=True)
    seconds = pc.utf8_slice_codeunits(stamps, *SECONDS).cast(pa.int64())
    return pc.add(parsed.cast(pa.int64()).take(minutes.indices), seconds)


def _decoded(values: pa.Array) -> pa.Array:
    values = pc.replace_substring(pc.replace_substring(values, "+", " "), "%20", " ")
    has_escape = pc.match_substring(values, "%")
    escaped = pc.dictionary_encode(values.filter(has_escape))
    decoded = pa.array(map(unquote, escaped.dictionary.to_pylist()), STRING)
    return pc.replace_with_mask(values, has_escape, decoded.take(escaped.indices))
