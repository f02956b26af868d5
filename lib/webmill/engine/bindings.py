"""The tables that a job or a run holds at one moment, as lists of parts."""

from collections.abc import Mapping, Sequence

from webmill.engine.job import SKIPPED, Step
from webmill.engine.messages import TaskResult
from webmill.store.parts import Part
from webmill.store.writer import Writer


class Bindings(dict[str, list[Part]]):
    def __init__(self, writer: Writer, given: Mapping[str, list[Part]]) -> None:
        super().__init__(given)
        self._writer = writer
        self.scratch: set[str] = set()
        """The files that `sweep` deletes once no table here holds them."""

    def take_output(self, step: Step, results: Sequence[TaskResult]) -> None:
        # A plan may have set parts aside to bind them again, so only now are they surely unused.
        self.sweep()
        self.update({table.name: [] for table in step.writes})
        for name in dict.fromkeys(table.name for table in (*step.outputs, SKIPPED)):
            parts = [part for result in results for part in result.tables.get(name, ())]
            self[name] = self.get(name, []) + parts
            self.scratch.update(part.name for part in parts if part.is_scratch)

    def sweep(self) -> None:
        held = {part.name for parts in self.values() for part in parts}
        self._writer.discard(self.scratch - held)
        self.scratch &= held
