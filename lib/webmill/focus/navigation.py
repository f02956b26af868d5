"""A navigation pattern: the links that lead from an entry point to the pages of one kind."""

import json
import tomllib
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from webmill.arrays import Column
from webmill.errors import UsageError
from webmill.focus.expressions import matching, paths_of
from webmill.kernel import Array
from webmill.table import STRING

HEADER = """\
# A navigation pattern. Each regular expression is to match all of a URL after its host.
# The entry point leads to the first step. A step's pages lead to that step, to the next, and to
# the targets.
"""


class Navigation(NamedTuple):
    steps: list[list[str]]
    targets: list[str]

    @classmethod
    def parse(cls, text: str, name: str) -> Self:
        try:
            given = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{name} is not TOML: {error}") from None
        steps, targets = given.pop("steps", []), given.pop("targets", None)
        groups: list[Any] = [*steps, targets] if isinstance(steps, list) else [None]
        groups = [[group] if isinstance(group, str) else group for group in groups]
        if given or not all(isinstance(group, list) and group for group in groups):
            raise UsageError(f"{name} must hold only steps = [['...'], ...] and targets = ['...']")
        for expression in (one for group in groups for one in group):
            if not _is_expression(expression):
                raise UsageError(f"{expression!r} in {name} is no regular expression for RE2")
        return cls(groups[:-1], groups[-1])

    def as_text(self) -> str:
        def listed(expressions: list[str], indent: str) -> str:
            quoted = (json.dumps(one) if "'" in one else f"'{one}'" for one in expressions)
            return "[\n" + "".join(f"{indent}  {one},\n" for one in quoted) + f"{indent}]"

        steps = "".join(f"  {listed(step, '  ')},\n" for step in self.steps)
        return f"{HEADER}steps = [\n{steps}]\ntargets = {listed(self.targets, '')}\n"

    def are_targets(self, urls: Column) -> Array:
        return matching(paths_of(urls), self.targets)

    def follows(
        self, pages: Column, is_entry: Array, sources: Array, targets: Column, codes: Array
    ) -> Array:
        """Which links to follow. Link i leads from pages[sources[i]] to targets[codes[i]]."""
        starts, ends = paths_of(pages), paths_of(targets)
        froms = [is_entry, *(matching(starts, step) for step in self.steps)]
        followed = np.zeros(len(sources), bool)
        for number, is_there in enumerate(froms):
            onward = [one for step in self.steps[max(number - 1, 0) : number + 1] for one in step]
            followed |= is_there[sources] & matching(ends, onward + self.targets)[codes]
        return followed


def _is_expression(written: Any) -> bool:
    try:
        matching(pa.array([""], STRING), [written])
    except (pa.ArrowInvalid, TypeError):
        return False
    return True
