"""Follow each link to the page that it means, through redirects and canonical URLs."""

from webmill.engine import Job, Plan, Run
from webmill.graph.tables import LINKS, OUTLINKS, PLACES, REDIRECTS

from .following import NAME, PLACE, follow_all, follow_into

FOLLOW = follow_into(LINKS)


def plan(run: Run) -> Plan:
    yield from follow_all(run, OUTLINKS, FOLLOW)


JOB = Job(
    NAME,
    PLACE,
    FOLLOW,
    plan=plan,
    needs=["canonicals"],
    reads=[OUTLINKS, PLACES, REDIRECTS],
    writes=[LINKS],
)
