"""Let the local runner's workers load their libraries while the command loads its own."""

import atexit

from webmill.workers.pool import Pool, usable_cores

started: list[Pool] = []
"""For the next local runner to take."""


def start_workers(runner: str = "local", workers: int | None = None) -> None:
    if runner == "local" and not started and (workers is None or workers > 0):
        started.append(Pool(workers or usable_cores(), "webmill.engine.runners.local"))


@atexit.register
def _end_untaken() -> None:
    for pool in started:
        pool.close()
