"""To be written."""

from webmill.engine import Job, Plan, Run, Table
from webmill.index.tables import PAGES


def plan(run: Run) -> Plan:
    yield from ()


JOB = Job(plan=plan, needs=["pages"], reads=[PAGES], writes=[Table("unwritten", {}, scratch=True)])
