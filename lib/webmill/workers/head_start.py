"""Let the local runner's workers load their libraries while the command loads its own."""

from webmill.workers.pool import Pool, usable_cores

started: list[Pool] = []
"""For the next local runner to take. A pool that none takes ends with this process."""


def start_workers(runner: str, workers: int | None) -> None:
    if runner == "local" and (workers is None or workers > 0):
        started.append(Pool(workers or usable_cores(), "webmill.engine.runners.local"))
