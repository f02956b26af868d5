"""Find jobs by name: among the installed entry points, or in a user's own file."""

from functools import cache
from importlib.metadata import EntryPoint
from pathlib import Path

from webmill import plugins
from webmill.engine.job import Job
from webmill.engine.messages import JobReference
from webmill.errors import UsageError, unknown
from webmill.startup import admit_pandas

GROUP = "webmill.jobs"


def registered() -> dict[str, EntryPoint]:
    return plugins.installed(GROUP)


def locate(name: str) -> JobReference:
    if name.endswith(".py"):
        return JobReference(
            Path(name).stem, str(Path(name).resolve()), plugins.read_source("job", name)
        )
    if name not in registered():
        raise unknown("job", name, registered())
    return JobReference(name, registered()[name].value, None)


@cache
def load(reference: JobReference) -> Job:
    if not plugins.is_ours(reference.location):
        admit_pandas()
    if reference.source is None:
        job = EntryPoint(reference.name, reference.location, GROUP).load()
    else:
        job = getattr(plugins.run_source("job", reference.location, reference.source), "JOB", None)
    if not isinstance(job, Job):
        raise UsageError(f"{reference.location} defines no JOB = Job(...)")
    return job


def with_needs(names: list[str]) -> list[str]:
    """The jobs and all that they need, each after its needs."""
    chains = ([*with_needs(list(load(locate(name)).needs)), name] for name in names)
    return list(dict.fromkeys(name for chain in chains for name in chain))
