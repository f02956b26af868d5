"""Match a file's path inside its source against the patterns that users write."""

import fnmatch
import re
from collections.abc import Callable, Sequence


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern with a slash starts from the top of the source; any other, from any depth.

    What lies in a folder that matches does so too.
    """
    names = [fnmatch.translate(each) for each in patterns if "/" not in each]
    anywhere = re.compile("|".join(names) or "(?!)")
    from_top = [[*each.strip("/").split("/"), "**"] for each in patterns if "/" in each]

    def matches(path: str) -> bool:
        steps = path.split("/")
        if any(map(anywhere.match, steps)):
            return True
        return bool(from_top) and any(fits(steps, pattern) for pattern in from_top)

    return matches


def fits(steps: list[str], pattern: list[str]) -> bool:
    """Match a whole path step by step. ** stands for any number of steps."""
    if not pattern:
        return not steps
    if pattern[0] == "**":
        return any(fits(steps[start:], pattern[1:]) for start in range(len(steps) + 1))
    return (
        bool(steps) and fnmatch.fnmatchcase(steps[0], pattern[0]) and fits(steps[1:], pattern[1:])
    )
