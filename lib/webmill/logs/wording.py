"""One spelling for each query, so that its uses are counted together."""

import pyarrow as pa
import pyarrow.compute as pc

MAX_QUERY_BYTES = 512
TIDY = r"^[a-z0-9][!#-~]*( [!#-~]+)*$"
GAPS = r'[\p{Z}\p{Cc}"“”„\x{feff}]+'


def normalised(queries: pa.Array) -> pa.Array:
    """In lower case, with single spaces and no quotes. Null if it is very long or has no word."""
    queries = pc.utf8_lower(queries)
    is_untidy = pc.invert(pc.match_substring_regex(queries, TIDY)).fill_null(False)
    spaced = pc.replace_substring_regex(queries.filter(is_untidy), GAPS, " ")
    tidied = pc.utf8_normalize(pc.ascii_trim(spaced, " "), "NFC")
    tidied = pc.if_else(pc.match_substring_regex(tidied, r"[\pL\pN]"), tidied, None)
    queries = pc.replace_with_mask(queries, is_untidy, tidied)
    return pc.if_else(pc.less_equal(pc.binary_length(queries), MAX_QUERY_BYTES), queries, None)
