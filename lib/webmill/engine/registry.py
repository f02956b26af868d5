"""Find jobs by name: among the installed entry points, or in a user's own file."""

import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from webmill.engine.job import Job
from webmill.engine.messages import JobReference
from webmill.errors import UsageError, unknown


@cache
def registered() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="webmill.jobs")}


def locate(name: str) -> JobReference:
    if name.endswith(".py"):
        if not Path(name).is_file():
            raise UsageError(f"there is no job file {name}")
        source = decode_source(Path(name).read_bytes())
        return JobReference(Path(name).stem, str(Path(name).resolve()), source)
    if name not in registered():
        raise unknown("job", name, registered())
    return JobReference(name, registered()[name].value, None)


@cache
def load(reference: JobReference) -> Job:
    if reference.source is None:
        job = EntryPoint(reference.name, reference.location, "webmill.jobs").load()
    else:
        module = ModuleType(f"webmill_job_{reference.name}")
        sys.modules[module.__name__] = module
        exec(compile(reference.source, reference.location, "exec"), vars(module))
        job = getattr(module, "JOB", None)
    if not isinstance(job, Job):
        raise UsageError(f"{reference.location} defines no JOB = Job(...)")
    return job


def with_needs(names: list[str]) -> list[str]:
    """The jobs and all that they need, each after its needs."""
    needed = [with_needs(list(load(locate(name)).needs)) + [name] for name in names]  # noqa: RUF005
    return list(dict.fromkeys(name for chain in needed for name in chain))
