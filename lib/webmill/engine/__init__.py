"""The Job contract, the planner that turns jobs into tasks, and the runners that place them."""

from webmill.engine.job import Counters, Job, Plan, Run, Step, Task, count_each, named
from webmill.table import BYTES, STRING, Table

__all__ = [
    "BYTES",
    "STRING",
    "Counters",
    "Job",
    "Plan",
    "Run",
    "Step",
    "Table",
    "Task",
    "count_each",
    "named",
]
