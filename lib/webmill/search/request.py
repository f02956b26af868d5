"""What is asked of a search besides its query."""

from typing import NamedTuple


class Request(NamedTuple):
    k: int = 10
    offset: int = 0
    model: str = "default"
    expand: bool = False
    explain: bool = False
    category: str | None = None
    site: str | None = None
    facets: bool = False
