"""Which jobs of a run can go side by side, and give the tables that they would give in order."""

from collections.abc import Sequence

from webmill import plugins
from webmill.engine import registry
from webmill.engine.job import SKIPPED, Job


class Agenda:
    def __init__(self, names: Sequence[str]) -> None:
        self.unfinished = {name: registry.load(registry.locate(name)) for name in names}
        self._waits_for = {
            name: {earlier for earlier in names[:place] if self._must_follow(name, earlier)}
            for place, name in enumerate(names)
        }

    def take_ready(self) -> str | None:
        """The first job that has not been taken and has nothing to wait for."""
        for name, awaited in self._waits_for.items():
            if awaited.isdisjoint(self.unfinished):
                del self._waits_for[name]
                return name
        return None

    def finish(self, name: str) -> set[str]:
        """Return the job's inputs that it did not write, and that no later job will ask for."""
        job = self.unfinished.pop(name)
        return job.inputs.difference(_outputs(job), *map(_touched, self.unfinished.values()))

    def _must_follow(self, name: str, earlier_name: str) -> bool:
        job, earlier = self.unfinished[name], self.unfinished[earlier_name]
        shared = _outputs(earlier) & _touched(job) | earlier.inputs & _outputs(job)
        return _follows_all(name, job) or earlier_name in job.needs or bool(shared)


def _follows_all(name: str, job: Job) -> bool:
    """Every job adds to `skipped`, and a user's plan may look at tables that no step names."""
    has_users_plan = job.has_plan and not plugins.is_ours(registry.locate(name).location)
    return job.looks_outside or SKIPPED.name in job.inputs or has_users_plan


def _outputs(job: Job) -> set[str]:
    return {table.name for table in job.writes}


def _touched(job: Job) -> set[str]:
    return job.inputs | _outputs(job)
