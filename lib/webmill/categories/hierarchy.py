"""Categories are paths, and symbolic links join them into a directed acyclic graph."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Self

import pyarrow as pa

from webmill.categories.tables import TAXONOMY
from webmill.errors import WebmillError, unknown

ROOT = ""
CHOICES_SHOWN = 30


class Child(NamedTuple):
    name: str
    category: str
    is_symbolic: bool


def tidy(path: str) -> str:
    """Without outer or doubled slashes, and without spaces around the names."""
    return "/".join(filter(None, (" ".join(name.split()) for name in path.split("/"))))


def values_in(cell: object) -> list[str]:
    """A cell holds one value, several between ; or |, or a list, which may be written as JSON."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError):
            cell = json.loads(cell)
    values = cell if isinstance(cell, list) else re.split("[;|]", "" if cell is None else str(cell))
    return [text for value in values if value is not None and (text := str(value).strip())]


def paths_in(cell: object) -> list[str]:
    return list(filter(None, map(tidy, values_in(cell))))


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


class Hierarchy:
    def __init__(self, paths: Iterable[str], links: Mapping[str, str] | None = None) -> None:
        """`links` holds the path of each symbolic link, and the path that it leads to."""
        self.links = dict(links or {})
        for link, target in sorted(self.links.items()):  # a link may itself lie behind one
            del self.links[link]
            self.links[f"{self.canonical(parent_of(link))}/{name_of(link)}".lstrip("/")] = target
        self._children: defaultdict[str, set[Child]] = defaultdict(set)
        self._parents: defaultdict[str, set[str]] = defaultdict(set)
        for link in self.links:
            self._join(parent_of(link), Child(name_of(link), self.canonical(link), True))
        for path in {*paths, *self.links, *map(parent_of, self.links)}:
            category = self.canonical(path)
            while category:
                self._join(parent_of(category), Child(name_of(category), category, False))
                category = parent_of(category)
        try:
            TopologicalSorter({c: sorted(p) for c, p in sorted(self._parents.items())}).prepare()
        except CycleError as error:
            raise _cycle(error.args[1]) from None
        self.categories = sorted(self._parents)

    @classmethod
    def from_table(cls, taxonomy: pa.Table) -> Self:
        rows = taxonomy.select(["category", "aliases"]).to_pylist()
        links = {alias: row["category"] for row in rows for alias in row["aliases"]}
        return cls((row["category"] for row in rows), links)

    def as_table(self) -> pa.Table:
        aliases = defaultdict(list)
        for link in sorted(self.links):
            aliases[self.canonical(link)].append(link)
        parents = [
            sorted(self._parents[one] - {ROOT}, key=lambda p: (p != parent_of(one), p))
            for one in self.categories
        ]
        by_category = [aliases[category] for category in self.categories]
        return TAXONOMY.conform(
            {"category": self.categories, "parents": parents, "aliases": by_category}
        )

    def canonical(self, path: str, _followed: tuple[str, ...] = ()) -> str:
        """The path with every symbolic link in it followed."""
        place = ROOT
        for name in filter(None, path.split("/")):
            place = f"{place}/{name}" if place else name
            if place in _followed:
                raise _cycle([*_followed[_followed.index(place) :], place])
            if place in self.links:
                place = self.canonical(self.links[place], (*_followed, place))
        return place

    def find(self, path: str) -> str:
        """The category that a user means by a path, in whatever case it is typed."""
        place = ROOT
        for name in tidy(path).split("/"):
            children = self.children(place)
            alike = [child for child in children if child.name.casefold() == name.casefold()]
            if not alike:
                near = [child.category for child in children] or [place]
                known = self.categories if len(self.categories) <= CHOICES_SHOWN else near
                raise unknown("category", path, known)
            place = min(alike, key=lambda child: child.name != name).category
        return place

    def children(self, category: str) -> list[Child]:
        return sorted(self._children.get(category, ()), key=lambda c: (c.name.casefold(), c))

    def below(self, category: str) -> set[str]:
        """The category and all its descendants."""
        return _reached(category, lambda one: (c.category for c in self._children.get(one, ())))

    def above(self, category: str) -> set[str]:
        """The category and all its ancestors."""
        return _reached(category, lambda one: self._parents.get(one, ())) - {ROOT}

    def _join(self, parent: str, child: Child) -> None:
        self._children[parent].add(child)
        self._parents[child.category].add(parent)


def _reached(start: str, next_to: Callable[[str], Iterable[str]]) -> set[str]:
    found, newest = set(), {start}
    while newest:
        found |= newest
        newest = {other for one in newest for other in next_to(one)} - found
    return found


def _cycle(categories: Iterable[str]) -> WebmillError:
    return WebmillError(f"the categories form a cycle: {' -> '.join(categories)}; remove a link")
