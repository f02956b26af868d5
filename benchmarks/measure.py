"""Time functions and whole commands against each other."""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.report import BenchmarkError, note

CORES = len(os.sched_getaffinity(0))
WEBMILL = Path(sys.executable).with_name("webmill")

Command = Callable[[], Path]


@dataclass
class Timing:
    runs: list[float] = field(default_factory=list)
    result: Any = None  # of the last run

    @property
    def seconds(self) -> float:
        return statistics.median(self.runs)


def race(sides: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, Timing]:
    """Time the sides in turns, so that a slow spell of the machine falls on all of them."""
    timings = {name: Timing() for name in sides}
    for _ in range(repeats):
        for name, run in sides.items():
            timing = timings[name]
            timing.result = None  # freed off the clock
            os.sync()  # or this side would pay for what the one before wrote
            gc.disable()  # as timeit does: collections would slow a side that returns many objects
            start = time.perf_counter()
            timing.result = run()
            timing.runs.append(time.perf_counter() - start)
            gc.freeze()  # spares later collections a walk over that result
            gc.enable()
            note(f"  {name}: {timing.runs[-1]:.3f} s")
    return timings


def command(folder: Path, *arguments: str | Path) -> Command:
    """Make a function that runs a command and returns its output: a new path inside folder.

    That path is appended to the arguments, so no run can reuse the work of another.
    """

    def run() -> Path:
        output = Path(tempfile.mkdtemp(dir=folder), "output")
        done = subprocess.run([*arguments, output], capture_output=True, text=True, check=False)
        if done.returncode:
            line = " ".join(map(str, done.args))
            raise BenchmarkError(f"`{line}` exited with {done.returncode}:\n{done.stderr[-2000:]}")
        return output

    return run


def peer_script(folder: Path, name: str, *arguments: str | Path) -> Command:
    return command(folder, sys.executable, Path(__file__).parent / "peers" / name, *arguments)


def webmill_run(folder: Path, *arguments: str | Path) -> Command:
    return command(folder, WEBMILL, "run", *arguments, "-s")


def webmill_job(folder: Path, *arguments: str | Path) -> Command:
    return command(folder, WEBMILL, "job", *arguments, "--out")
