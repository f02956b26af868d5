"""Find jobs by name: among the installed entry points, or in a user's own file."""

import runpy
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from webmill.engine.job import Job
from webmill.errors import UsageError, unknown


@cache
def registered() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="webmill.jobs")}


def locate(name: str) -> str:
    """A reference to a job that any process can load: module:attribute, or a file's path."""
    if name.endswith(".py"):
        if not Path(name).is_file():
            raise UsageError(f"there is no job file {name}")
        return str(Path(name).resolve())
    if name not in registered():
        raise unknown("job", name, registered())
    return registered()[name].value


@cache
def load(reference: str) -> Job:
    if reference.endswith(".py"):
        job = runpy.run_path(reference).get("JOB")
    else:
        job = EntryPoint("job", reference, "webmill.jobs").load()
    if not isinstance(job, Job):
        raise UsageError(f"{reference} defines no JOB = Job(...)")
    return job


def with_needs(names: list[str]) -> list[str]:
    """The jobs and all that they need, each after its needs."""
    needed = [with_needs(list(load(locate(name)).needs)) + [name] for name in names]  # noqa: RUF005
    return list(dict.fromkeys(name for chain in needed for name in chain))
