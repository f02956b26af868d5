"""What a run that committed a snapshot has to say."""

from dataclasses import dataclass

from webmill.engine.report import JobReport
from webmill.errors import WebmillError


@dataclass(frozen=True)
class RunReport:
    store: str
    snapshot: int
    jobs: list[JobReport]

    @property
    def alerts(self) -> list[str]:
        return [alert for job in self.jobs for alert in job.alerts]


class TroubleError(WebmillError):
    """A run committed its snapshot, but a source was down or had collapsed."""

    def __init__(self, report: RunReport) -> None:
        super().__init__("; ".join(report.alerts))
        self.report = report
