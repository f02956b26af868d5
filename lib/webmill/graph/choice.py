"""Find the pages that a user has named."""

from collections.abc import Sequence

import pyarrow as pa

from webmill.kernel import Array
from webmill.refresh.origins import matches


def are_chosen(pages: pa.Table, patterns: Sequence[str]) -> Array:
    """Which pages have one of these ids or URLs, in which * stands for any text."""
    return matches(pages["id"], patterns) | matches(pages["url"], patterns)


def none_chosen(patterns: Sequence[str]) -> str:
    return f"no page has the id or URL {' or '.join(patterns)}, to rank from its viewpoint"
