"""Send a run to EMR Serverless."""

import time
from hashlib import sha256
from math import ceil
from typing import Any

from webmill.cluster.aws import AwsTarget, Call, listed, send
from webmill.cluster.bundle import PYTHON
from webmill.cluster.target import MEMORY, State
from webmill.errors import UsageError

SERVICE = "emr-serverless"
RUN_ENDS = {"SUCCESS", "FAILED", "CANCELLED"}
SPARE_MINUTES = 10  # so that the run's own limit comes first, and says what happened
NO_INTERNET = "EMR Serverless reaches no web site without a network"
INTERPRETER = {
    "spark.emr-serverless.driverEnv.PYSPARK_DRIVER_PYTHON": PYTHON,
    "spark.emr-serverless.driverEnv.PYSPARK_PYTHON": PYTHON,
    "spark.executorEnv.PYSPARK_PYTHON": PYTHON,
}


class Serverless(AwsTarget):
    _made = ""

    @property
    def _application(self) -> str:
        return self.submit.application or self._made or "<the application's id>"

    @property
    def size(self) -> str:
        return f"EMR Serverless, {self.submit.workers} tasks at once"

    @property
    def logs(self) -> str:
        return f"{self._log_root}applications/{self._application}/jobs/{self.id}/"

    @property
    def how_to_stop(self) -> str:
        run = self.id or f"ID (see aws {SERVICE} list-job-runs, under {self.bundle.name})"
        return (
            f"aws {SERVICE} cancel-job-run --application-id {self._application} --job-run-id {run}"
        )

    def describe(self) -> str:
        first = "" if self.submit.application else f"# Unless it exists:\n{self._creation()}\n"
        return first + super().describe()

    def call(self) -> Call:
        if not self.submit.role:
            raise UsageError("EMR Serverless needs submit.role: the ARN of a role that can use S3")
        own = MEMORY | INTERPRETER | self._fixed_executors
        own |= {"spark.driver.cores": "2", "spark.archives": self.bundle.archives}
        # Not as sparkSubmitParameters, which is one string with no stated rule for quoting.
        properties = {"classification": "spark-defaults", "properties": self._properties(own)}
        request = {
            "applicationId": self._application,
            "clientToken": self.bundle.name,
            "name": self.bundle.name,
            "executionRoleArn": self.submit.role,
            "executionTimeoutMinutes": ceil(self.submit.hours * 60) + SPARE_MINUTES,
            "jobDriver": {"sparkSubmit": {"entryPoint": self.bundle.entry_point}},
            "configurationOverrides": {
                "applicationConfiguration": [properties],
                "monitoringConfiguration": {
                    "s3MonitoringConfiguration": {"logUri": self._log_root}
                },
            },
        }
        return Call(SERVICE, "start_job_run", request)

    def check_settings(self, crawls: bool) -> None:
        submit = self.submit
        if bool(submit.subnets) != bool(submit.security_groups):
            raise UsageError(
                "EMR Serverless takes submit.subnets and submit.security_groups together"
            )
        if crawls and not submit.application and not submit.subnets:
            raise UsageError(
                f"{NO_INTERNET}: set submit.subnets (with a route to the internet) and "
                "submit.security_groups"
            )

    def check(self, crawls: bool) -> None:
        self.check_settings(crawls)
        if not self.submit.application:
            self._made = self._find_application()
        elif not self._details().get("networkConfiguration", {}).get("subnetIds") and crawls:
            raise UsageError(
                f"{NO_INTERNET}: give application {self._application} subnets, or unset "
                "submit.application and set submit.subnets and submit.security_groups"
            )

    def prepare(self) -> None:
        if not (self.submit.application or self._made):
            self._made = self._creation().send()["applicationId"]
        while self._details()["state"] in ("CREATING", "STOPPING"):
            time.sleep(self.poll_seconds / 5)

    def start(self) -> None:
        self.prepare()
        self.id = self.call().send()["jobRunId"]

    def state(self) -> State:
        run = send(SERVICE, "get_job_run", applicationId=self._application, jobRunId=self.id)
        state = run["jobRun"]["state"]
        return State(state, state in RUN_ENDS, run["jobRun"].get("stateDetails", ""))

    def stop(self) -> None:
        if not self.id and (self.submit.application or self._made):
            runs = listed(SERVICE, "list_job_runs", "jobRuns", applicationId=self._application)
            self.id = next((run["id"] for run in runs if run.get("name") == self.bundle.name), "")
        if self.id:
            send(SERVICE, "cancel_job_run", applicationId=self._application, jobRunId=self.id)

    def _creation(self) -> Call:
        """An application costs nothing while idle. Its name says what it was made for."""
        submit = self.submit
        request: dict[str, Any] = {
            "type": "SPARK",
            "releaseLabel": submit.release,
            "architecture": (submit.architecture or "x86_64").upper(),
            "autoStartConfiguration": {"enabled": True},
            "autoStopConfiguration": {"enabled": True, "idleTimeoutMinutes": 1},
        }
        if submit.subnets:
            network = {"subnetIds": submit.subnets, "securityGroupIds": submit.security_groups}
            request["networkConfiguration"] = network
        name = f"webmill-{sha256(repr(request).encode()).hexdigest()[:12]}"
        request = {"name": name, "clientToken": self.bundle.name, **request}
        return Call(SERVICE, "create_application", request)

    def _find_application(self) -> str:
        name = self._creation().request["name"]
        found = listed(SERVICE, "list_applications", "applications")
        live = (one for one in found if one["state"] != "TERMINATED")
        return next((one["id"] for one in live if one.get("name") == name), "")

    def _details(self) -> Any:
        return send(SERVICE, "get_application", applicationId=self._application)["application"]
