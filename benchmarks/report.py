"""Results, the checks behind them, and the Markdown that shows them."""

import platform
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

HEADER = ("work", "peer", "peer's figure", "webmill's figure", "ratio", "target", "result")


class BenchmarkError(Exception):
    """A comparison could not run, or its two sides did not do the same work."""


@dataclass(frozen=True)
class Row:
    """One comparison of figures in the same unit, of which less is better unless it is a rate."""

    work: str
    peer: str
    theirs: float
    ours: float
    unit: str = "s"
    times_as_fast: float | None = None  # a target for speed,
    at_most: float | None = None  # or one for ours / theirs; with neither, the row only informs

    def cells(self) -> tuple[str, ...]:
        ratio = self.ours / self.theirs
        if self.at_most is not None:
            shown, target = f"{ratio:.2f}", f"at most {self.at_most:g}"
            met = ratio <= self.at_most
        else:
            speed = ratio if self.unit.endswith("/s") else 1 / ratio
            shown, target, met = f"{speed:.2f} times as fast", "", None
            if self.times_as_fast is not None:
                target, met = f"{self.times_as_fast:g} times", speed >= self.times_as_fast
        figures = (f"{x:,.{0 if x >= 100 else 2}f} {self.unit}" for x in (self.theirs, self.ours))
        result = {True: "met", False: "**missed**", None: ""}[met]
        return self.work, self.peer, *figures, shown, target, result


def note(message: str) -> None:
    """Show progress on standard error, which keeps standard output for the table."""
    print(message, file=sys.stderr, flush=True)


def check(holds: bool, finding: str) -> None:
    """Show what a check found, and abandon the comparison if that is not good enough."""
    if not holds:
        raise BenchmarkError(f"check failed: {finding}")
    note(f"  checked: {finding}")


def versioned(name: str, distribution: str | None = None) -> str:
    return f"{name} {version(distribution or name)}"


def markdown(rows: Iterable[Row]) -> str:
    lines = [HEADER, ["---"] * len(HEADER), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def hardware(cores: int) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return (
        f"{cores} cores of {next(models, platform.machine())}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
