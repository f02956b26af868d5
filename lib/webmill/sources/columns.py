"""Which column of a user's records is which."""

from collections import Counter
from collections.abc import Collection, Sequence

from webmill.sources.files import ContentError, printable
from webmill.sources.settings import ROLES

OTHER_NAMES = {"id": ("_id", "docid", "doc_id", "docno"), "text": ("contents",)}

Wanted = Sequence[Sequence[str]]
"""The columns that a file must have: one of each group."""


class Roles:
    """The columns that play each role: those in read.columns, or else those of the usual name."""

    def __init__(self, named: dict[str, list[str]]) -> None:
        taken = {name for names in named.values() for name in names}
        self._named = named
        self._usual = {
            role: [name for name in (role, *OTHER_NAMES.get(role, ())) if name not in taken]
            for role in ROLES
        }
        self.wanted: Wanted = [self._names_of("id", "url"), self._names_of("text", "html")]

    def among(self, names: Collection[str]) -> dict[str, list[str]]:
        found = {
            role: [name for name in self._named.get(role, ()) if name in names]
            or [name for name in self._usual[role] if name in names][:1]
            for role in ROLES
        }
        return {role: columns for role, columns in found.items() if columns}

    def _names_of(self, *roles: str) -> list[str]:
        """With those to suggest first."""
        named = [name for role in roles for name in self._named.get(role, ())]
        usual = [name for role in roles for name in self._usual[role]]
        return [*named, *sorted(usual, key=lambda name: name not in roles)]


def column_name(written: str) -> str:
    return written.strip().lower()


def has_columns(names: Collection[str], wanted: Wanted) -> bool:
    return all(any(name in names for name in group) for group in wanted)


def missing_columns(path: str, wanted: Wanted, found: Sequence[str]) -> ContentError:
    needed = " and ".join(" or ".join(group[:2]) for group in wanted)
    has_choice = any(len(group) > 1 for group in wanted)
    return ContentError(
        f"{printable(path)} needs the columns {needed}; found {', '.join(found)[:200] or 'none'}"
        + (". Name others with read.columns, as in id=key,text=body" if has_choice else "")
    )


def check_names(path: str, names: Sequence[str], wanted: Wanted) -> None:
    if not has_columns(names, wanted):
        raise missing_columns(path, wanted, names)
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise ContentError(f"{printable(path)} has two columns called {repeated[0]}: rename one")
