"""The Job contract: all that a job's author needs, whichever runner will run it."""

from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from webmill.errors import UsageError
from webmill.section import Section
from webmill.store.parts import Part
from webmill.table import STRING, Rows, Table

S = TypeVar("S", bound=Section)
Counters = Counter[str]

SKIPPED = Table("skipped", {"job": STRING, "item": STRING, "reason": STRING, "detail": STRING})


def named(prefix: str, counters: Counters) -> dict[str, int]:
    """What tasks have told the plan through counters named "PREFIX something"."""
    start = f"{prefix} "
    return {name.removeprefix(start): n for name, n in counters.items() if name.startswith(start)}


class Task(Protocol):
    """What a map, combine or reduce function may do besides returning rows."""

    params: Mapping[str, Any]
    threads: int
    """The cores that this task may use. Its result must not depend on them."""

    @property
    def partition(self) -> int: ...

    def settings(self, section: type[S]) -> S: ...

    def read(self, table: Table, where: pc.Expression | None = None) -> pa.Table:
        """This partition of an aligned table, or the whole of a shared one."""

    def read_each(self, table: Table) -> list[pa.Table]:
        """The same rows, one part at a time."""

    def schemas(self, table: Table) -> list[pa.Schema]:
        """The columns of each of those parts."""

    def keep(self, stored: Table, table: Table) -> None:
        """Make those parts, as they are, this partition of a table that the step declares."""

    def emit(self, table: Table, rows: Rows) -> None:
        """Write rows as one part of this partition of a table that the step declares."""

    def emit_each(self, table: Table, makers: Sequence[Callable[[], Rows]]) -> None:
        """Emit what each function returns, in order. They run on the task's threads."""

    def count(self, name: str, amount: int = 1) -> None:
        """Add to a counter. The summary shows those whose names do not start with '_'."""

    def skip(self, item: str, reason: str, detail: str = "") -> None:
        """Count an input that was left out, and store why in the table `skipped`."""

    def claim(self, until: float) -> float | None:
        """For a task with side effects, which a cluster may run twice. It must not shuffle.

        The first attempt gets None, and must end by the Unix time `until`. A later attempt gets
        the time that the first one gave.
        """


def count_each(values: pa.Array | pa.ChunkedArray, task: Task, prefix: str = "") -> None:
    """Add how often each value occurs to the counter of its name."""
    for counted in pc.value_counts(values).to_pylist():
        task.count(f"{prefix}{counted['values']}", counted["counts"])


Function = Callable[[pa.Table, Task], Rows | None]


@dataclass(frozen=True)
class Step:
    """One pass over a table.

    - With only `map`, the table is split among tasks in any way.
    - With a `key`, the rows (after `map` and `combine`, if given) are shuffled, so that those with
      one key meet in one call of `reduce`, in the order in which they were read.
    - With only `reduce`, each partition of the table is reduced where it lies.

    The last function's rows go to the first table of `writes`, or else of `appends`.
    """

    name: str
    reads: Table
    writes: Sequence[Table] = ()
    """Tables that this step replaces."""
    appends: Sequence[Table] = ()
    """Tables that this step adds to."""
    map: Function | None = None
    combine: Function | None = None
    reduce: Function | None = None
    key: str | None = None
    """A column of strings, placed by hash, or of integers, placed by remainder."""
    ranges: Table | None = None
    """Place keys by range instead. This table's one column holds each partition's first key."""
    partitions: int | None = None
    """By default their number follows the size of the input. 1 without a key gathers the table."""
    shuffles: Table | None = None
    """The rows that `map` returns. Given this, `reduce` runs on partitions that got none too."""
    aligned: Sequence[Table] = ()
    """Tables of which `reduce` reads the partition with its own number."""
    shared: Sequence[Table] = ()
    """Small tables that every task reads whole."""
    split_bytes: int | None = None
    """The input of one map task, where the default does not suit the cost of a byte."""
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def outputs(self) -> list[Table]:
        return [*self.writes, *self.appends]

    @property
    def inputs(self) -> list[Table]:
        return [self.reads, *self.aligned, *self.shared, *filter(None, [self.ranges])]

    def using(self, partitions: int | None = None, **params: Any) -> Self:
        """This step with JSON values for its tasks' `params`."""
        return replace(self, partitions=partitions or self.partitions, params=params)


class Run(Protocol):
    """What a plan may do between steps. It sees lists of parts, not their rows."""

    code: str
    """A hash of the code that the job runs."""

    def settings(self, section: type[S]) -> S: ...

    def has(self, table: Table) -> bool: ...

    def parts(self, table: Table) -> list[Part]: ...

    def rows(self, table: Table) -> int: ...

    def size(self, table: Table) -> int: ...

    def partitions_for(self, *tables: Table) -> int:
        """How many partitions these tables need together. Steps that join them share this."""

    def previous(self, table: Table) -> list[Part]:
        """The table's parts in the snapshot that this run follows."""

    def bind(self, table: Table, parts: Sequence[Part]) -> None:
        """Make a table of these parts. Scratch parts that no table holds are deleted."""

    def note(self, message: str) -> None:
        """Tell the user, in the summary, something that no counter says."""

    def alert(self, message: str) -> None:
        """Tell the user of trouble. The run still commits, and then exits with status 1."""

    def unchanged(self) -> None:
        """Say that the job found nothing to do."""

    def progress(self, done: int, total: int) -> None:
        """Show the job's own measure of progress in place of its tasks."""


Plan = Generator[Step, Counters, None]


class Job:
    """Steps that run in order, or as a `plan` yields them; each yield returns the counters."""

    def __init__(
        self,
        *steps: Step,
        plan: Callable[[Run], Plan] | None = None,
        needs: Sequence[str] = (),
        reads: Sequence[Table] = (),
        writes: Sequence[Table] = (),
        looks_outside: bool = False,
        resumes: bool = False,
    ) -> None:
        self.steps = {step.name: step for step in steps}
        if twice := [step.name for step in steps if self.steps[step.name] != step]:
            raise UsageError(f"a job has two steps named {twice[0]}: give each its own name")
        self.plan, self.has_plan = plan or self._in_order, plan is not None
        self.needs = needs
        """The jobs that `webmill run` runs before this one."""
        self.reads = reads or [steps[0].reads]
        """What `webmill job` takes with --in. The first is required."""
        self.writes = writes or steps[-1].outputs
        """What `webmill job` leaves in its folder, and a run in its snapshot."""
        self.looks_outside = looks_outside or resumes
        """It depends on more than its tables and settings, so its results are never reused."""
        self.resumes = resumes
        """A run that is broken off loses only the step under way. Counters alone steer the plan."""

    @property
    def inputs(self) -> set[str]:
        """The names of the tables that it may read or add to, but for its own scratch tables."""
        steps = self.steps.values()
        used = {table.name for step in steps for table in (*step.inputs, *step.appends)}
        own = {table.name for step in steps for table in step.writes if table.scratch}
        return {table.name for table in self.reads} | (used - own)

    def _in_order(self, run: Run) -> Plan:
        for step in self.steps.values():  # noqa: UP028 (a view cannot be sent the counters)
            yield step
