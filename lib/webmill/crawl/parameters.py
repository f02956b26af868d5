"""Take tracking and session parameters out of URLs, and leave all else as it was written."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, whole
from webmill.table import STRING


class Parameters:
    def __init__(self, globs: Sequence[str]) -> None:
        in_query = [glob for glob in globs if not glob.startswith(";")]
        self._in_query = re.compile(_either(in_query, "&"), re.IGNORECASE)
        in_path = _either([glob.removeprefix(";") for glob in globs], ";/")
        self._in_path = re.compile(f";(?:{in_path})(?=[;/]|$)", re.IGNORECASE)

    def drop(self, url: str) -> str:
        path, mark, query = url.partition("?")
        root = path.index("/", path.index("//") + 2)
        given = query.split("&")
        kept = [parameter for parameter in given if not self._in_query.fullmatch(parameter)]
        return (
            path[:root]
            + self._in_path.sub("", path[root:])
            + (mark if kept else "")
            + "&".join(kept)
        )

    def drop_from(self, urls: Column) -> pa.Array:
        urls = whole(urls)
        has_any = pc.or_(pc.match_substring(urls, "?"), pc.match_substring(urls, ";"))
        shortened = pa.array(map(self.drop, urls.filter(has_any).to_pylist()), STRING)
        return pc.replace_with_mask(urls, has_any, shortened) if len(shortened) else urls


def _either(globs: Sequence[str], separators: str) -> str:
    patterns = []
    for glob in globs:
        name, equals, value = glob.partition("=")
        rest = f"={_wild(value, separators)}" if equals else f"(?:=[^{separators}]*)?"
        patterns.append(_wild(name, f"={separators}") + rest)
    return "|".join(patterns) or "(?!)"


def _wild(glob: str, ends: str) -> str:
    return re.escape(glob).replace(r"\*", f"[^{ends}]*").replace(r"\?", f"[^{ends}]")
