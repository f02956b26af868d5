"""The tables of a run in progress, as lists of parts."""

from collections.abc import Sequence

from webmill.engine.job import SKIPPED, Step
from webmill.engine.messages import TaskResult
from webmill.store.folder import Folder
from webmill.store.parts import Part


class Bindings(dict[str, list[Part]]):
    """Deletes the scratch parts that steps wrote and no table holds any more."""

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self._folder = folder
        self._scratch: set[str] = set()

    def take_output(self, step: Step, results: Sequence[TaskResult]) -> None:
        # A plan may have set parts aside to bind them again, so only now are they surely unused.
        bound = {part.name for parts in self.values() for part in parts}
        self._folder.delete(*self._scratch - bound)
        self._scratch &= bound
        self.update({table.name: [] for table in step.writes})
        for table in (*step.outputs, SKIPPED):
            parts = [part for result in results for part in result.tables.get(table.name, ())]
            self.setdefault(table.name, []).extend(parts)
            self._scratch.update(part.name for part in parts if part.is_scratch)

    def keep_scratch(self) -> None:
        """Leave the scratch parts that there are now until the run ends."""
        self._scratch.clear()
