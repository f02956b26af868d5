"""A query as it was typed, in the form of a tree."""

from typing import NamedTuple

IN_ORDER = -1


class Text(NamedTuple):
    """What stands between two spaces or two quotes. It may hold any number of words."""

    text: str
    field: str = ""
    is_quoted: bool = False
    slop: int = IN_ORDER
    """If 0 or more, the words may come in any order, with up to so many others among them."""
    boost: float = 1.0


class Group(NamedTuple):
    """Matches pages with all that is required, or else anything optional, and nothing excluded."""

    required: list["Node"]
    optional: list["Node"]
    excluded: list["Node"]
    boost: float = 1.0


Node = Text | Group


class Query(NamedTuple):
    root: Group
    texts: list[str]
    """That of each Text in the tree."""
