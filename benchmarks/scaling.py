"""Give each job ten times the input, and see how its time grows and how much memory it takes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq

from benchmarks import corpus
from benchmarks.measure import race
from benchmarks.report import Row, check
from benchmarks.workloads import WORKLOADS, Workload

SCALES = {"start-up": 0.001, "base": 1, "ten times": 10}
MAX_GROWTH = 12
MAX_GIGABYTES = 2
SAMPLE_SECONDS = 0.1


def compare(repeats: int) -> Iterator[Row]:
    for name, prepare in WORKLOADS.items():
        with corpus.scratch() as folder, ExitStack() as servers:
            workloads = {
                f"{name}, {size}": prepare(subfolder(folder, size), scale, servers)
                for size, scale in SCALES.items()
            }
            workloads[f"{name}, base"].run()  # fills the bytecode and Numba caches
            with memory_peaks() as peaks:
                timings = race({size: work.run for size, work in workloads.items()}, repeats)
            for size, workload in workloads.items():
                check_output(size, workload, timings[size].result)

        start_up, base, tenfold = (timing.seconds for timing in timings.values())
        check(base > start_up, f"{name} takes {base:.2f} s, of which {start_up:.2f} s is start-up")
        work = f"{name}: time for ten times the input, less start-up"
        yield Row(work, "itself", base - start_up, tenfold - start_up, at_most=MAX_GROWTH)
        work = f"{name}: peak memory of any one process"
        yield Row(work, "the limit", MAX_GIGABYTES, max(peaks) / 1e9, unit="GB", at_most=1)


def subfolder(folder: Path, name: str) -> Path:
    (folder / name).mkdir()
    return folder / name


def check_output(name: str, workload: Workload, output: Path) -> None:
    rows = sum(
        pq.read_metadata(part).num_rows for part in output.glob(f"{workload.table}/*.parquet")
    )
    if workload.rows is None:
        check(rows > 0, f"{name}: {workload.table} has {rows:,} rows")
    else:
        check(
            rows == workload.rows,
            f"{name}: {workload.table} has {rows:,} of {workload.rows:,} rows",
        )


@contextmanager
def memory_peaks() -> Iterator[set[int]]:
    """Yield a set that fills with the peak resident bytes of this process's descendants."""
    peaks, finished = set(), threading.Event()

    def sample() -> None:
        while not finished.wait(SAMPLE_SECONDS):
            peaks.update(map(high_water_mark, psutil.Process().children(recursive=True)))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        finished.set()
        sampler.join()


def high_water_mark(process: psutil.Process) -> int:
    """Ask the kernel, since psutil's resident size would miss a peak between two samples."""
    with suppress(OSError):  # the process has just ended
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return 0
