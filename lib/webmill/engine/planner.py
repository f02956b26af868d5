"""Turn one step into tasks. The cut follows the data alone, never the number of workers."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from webmill.engine.job import Run, Step
from webmill.engine.messages import Stage, TaskSpec
from webmill.engine.settings import EngineSettings
from webmill.errors import UsageError, WebmillError
from webmill.store.parts import Part


def plan_stage(step: Step, run: Run, new_task: Callable[..., TaskSpec]) -> Stage:
    _check(step)
    settings = run.settings(EngineSettings)
    parts = run.parts(step.reads)
    shared = _shared_inputs(step, run, settings.shared_bytes)
    aligned = {table.name: _by_partition(run.parts(table)) for table in step.aligned}

    def reducer(number: int, rows: Sequence[Part]) -> TaskSpec:
        beside = {name: partitions[number] for name, partitions in aligned.items()}
        tables = shared | beside
        return new_task(phase="reduce", number=number, partitions=0, rows=rows, tables=tables)

    if step.key is None and step.map is None:
        if step.partitions == 1:
            return Stage([reducer(0, parts)], [])
        lying = sorted(_by_partition(parts).items())
        return Stage([reducer(number, rows) for number, rows in lying], [])

    by_size = step.partitions or run.partitions_for(step.reads)
    partitions = run.rows(step.ranges) if step.ranges else by_size
    splits = _splits(parts, min(step.split_bytes or 1 << 62, settings.partition_bytes // 2))
    maps = [
        new_task(phase="map", number=number, partitions=partitions, rows=split, tables=shared)
        for number, split in enumerate(splits)
    ]
    return Stage(maps, [reducer(number, []) for number in range(partitions)] if step.key else [])


def _check(step: Step) -> None:
    """Refuse a step of which a part would silently not run."""
    if step.key is None and step.map and step.reduce:
        raise UsageError(f"step {step.name} has a map and a reduce, so it needs a key")
    if step.key is None and step.combine and not step.map:
        raise UsageError(f"step {step.name} has a combine, so it needs a map or a key")


def _shared_inputs(step: Step, run: Run, limit: int) -> dict[str, list[Part]]:
    tables = [*step.shared, step.ranges] if step.ranges else step.shared
    for table in tables:
        if (size := run.size(table)) > limit:
            raise WebmillError(
                f"step {step.name} shares {table.name} with every task, and its {size:,} bytes "
                f"exceed engine.shared_bytes ({limit:,})"
            )
    return {table.name: run.parts(table) for table in tables}


def _by_partition(parts: Sequence[Part]) -> defaultdict[int, list[Part]]:
    partitions = defaultdict(list)
    for part in parts:
        partitions[part.partition].append(part)
    return partitions


def _splits(parts: Sequence[Part], split_bytes: int) -> list[list[Part]]:
    """Gather neighbouring parts up to a size. A larger part is a split of its own."""
    splits: list[list[Part]] = []
    room = -1
    for part in parts:
        if part.size > room:
            splits.append([])
            room = split_bytes
        splits[-1].append(part)
        room -= part.size
    return splits
