"""The part of a page's address that says something about the page."""

from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from webmill.table import STRING

# The scheme and host, which a whole site shares; the query; and endings such as index.html.
UNTELLING = r"(?i)^https?://[^/]*|(\bindex)?\.(s?html?|xhtml|php|aspx?|txt|md|rst)(\?.*)?$|\?.*"


def address_words(pages: pa.Table) -> pa.Array:
    """A web page's path, or a file's path inside its folder. A record without a URL has none."""
    is_file = pc.match_substring_regex(pages["url"], "^(file|s3):")
    paths = pc.if_else(is_file, pages["id"], pages["url"])
    telling = pc.replace_substring_regex(paths, UNTELLING, "").fill_null("")
    return pa.array(map(unquote, telling.to_pylist()), STRING)
