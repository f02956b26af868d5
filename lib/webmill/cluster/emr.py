"""Send a run to EMR, as the one step of a new cluster or as a further step of an existing one."""

from collections.abc import Iterator
from typing import Any

from webmill.cluster.aws import AwsTarget, Call, listed, send
from webmill.cluster.launch import STOP
from webmill.cluster.target import MEMORY, State
from webmill.errors import UsageError, WebmillError

STEP_ENDS = {"COMPLETED", "FAILED", "CANCELLED", "INTERRUPTED"}
CLUSTER_LIVES = ["STARTING", "BOOTSTRAPPING", "RUNNING", "WAITING"]
STEP_CHARACTERS = 10_240
IDLE_SECONDS = 900
ON_YARN = {
    "spark.yarn.maxAppAttempts": "1",  # a second attempt would crawl everything again
    "spark.yarn.am.waitTime": "30min",  # the driver may wait for the store before it starts Spark
}


class EmrStep(AwsTarget):
    """A step on a cluster that exists, and is left running."""

    _step = ""

    @property
    def _cluster(self) -> str:
        return self.submit.cluster or ""

    @property
    def size(self) -> str:
        return f"EMR cluster {self._cluster}, {self.submit.workers} tasks at once"

    @property
    def logs(self) -> str:
        if not (root := self._details().get("LogUri")):
            return f"/mnt/var/log/hadoop/steps/ on the primary machine of {self._cluster}"
        return f"s3://{root.partition('://')[2].rstrip('/')}/{self._cluster}/"

    @property
    def how_to_stop(self) -> str:
        return f"aws s3 cp - {self.bundle.folder.path(STOP)} </dev/null"

    def call(self) -> Call:
        step = self._step_request("CONTINUE", self._fixed_executors)
        return Call("emr", "add_job_flow_steps", {"JobFlowId": self._cluster, "Steps": [step]})

    def check(self, crawls: bool) -> None:
        cluster = self._details()
        if (state := cluster["Status"]["State"]) not in CLUSTER_LIVES:
            raise WebmillError(f"{self._cluster} is {state}: name another, or unset submit.cluster")
        if "spark" not in [one["Name"].lower() for one in cluster.get("Applications", ())]:
            raise WebmillError(f"{self._cluster} has no Spark: unset submit.cluster for a new one")

    def start(self) -> None:
        (self._step,) = self.call().send(once=True)["StepIds"]
        self.id = f"step {self._step} of {self._cluster}"

    def state(self) -> State:
        cluster = self._details()["Status"]
        self._step = self._step or self._find_step()
        step = send("emr", "describe_step", ClusterId=self._cluster, StepId=self._step)["Step"]
        if cluster["State"] not in CLUSTER_LIVES:
            return State(f"cluster {cluster['State']}", True, _reason(cluster))
        if (state := step["Status"]["State"]) in STEP_ENDS:
            return State(f"step {state}", True, _reason(step["Status"]))
        return State(f"cluster {cluster['State']}, step {state}")

    def stop(self) -> None:
        if step := self._step or self._find_step():
            send("emr", "cancel_steps", ClusterId=self._cluster, StepIds=[step])

    def _details(self) -> Any:
        return send("emr", "describe_cluster", ClusterId=self._cluster)["Cluster"]

    def _find_step(self) -> str:
        steps = listed("emr", "list_steps", "Steps", ClusterId=self._cluster)
        return next((step["Id"] for step in steps if step["Name"] == self.bundle.name), "")

    def _step_request(self, on_failure: str, own: dict[str, str]) -> dict[str, Any]:
        options = self._options(MEMORY | ON_YARN | self._shipped_python | own)
        place = ["--master", "yarn", "--deploy-mode", "cluster"]
        arguments = ["spark-submit", *place, *options, self.bundle.entry_point]
        if sum(map(len, arguments)) > STEP_CHARACTERS:
            raise UsageError(
                f"an EMR step has at most {STEP_CHARACTERS} characters: cut spark.conf"
            )
        return {
            "Name": self.bundle.name,
            "ActionOnFailure": on_failure,
            "HadoopJarStep": {"Jar": "command-runner.jar", "Args": arguments},
        }


class EmrCluster(EmrStep):
    """A cluster for this run alone, which ends itself when the step does."""

    @property
    def _cluster(self) -> str:
        return self.id

    @property
    def size(self) -> str:
        machines = f"1 + {self.submit.machines} {self.submit.instance_type}"
        return f"a new {self.submit.release} cluster of {machines}"

    @property
    def logs(self) -> str:
        return f"{self._log_root}{self.id}/"

    @property
    def how_to_stop(self) -> str:
        cluster = self.id or f"ID (see aws emr list-clusters --active, under {self.bundle.name})"
        return f"aws emr terminate-clusters --cluster-ids {cluster}"

    def call(self) -> Call:
        submit = self.submit
        volume = {"VolumeSpecification": {"VolumeType": "gp3", "SizeInGB": submit.disk_gb}}
        disk = {"EbsConfiguration": {"EbsBlockDeviceConfigs": [volume]}}
        kind = {"InstanceType": submit.instance_type}
        instances: dict[str, Any] = {
            "InstanceGroups": [
                {"InstanceRole": "MASTER", "InstanceCount": 1, **kind},
                {"InstanceRole": "CORE", "InstanceCount": submit.machines, **kind, **disk},
            ],
            "KeepJobFlowAliveWhenNoSteps": False,
            "TerminationProtected": False,
        }
        if submit.subnets:
            instances["Ec2SubnetId"] = submit.subnets[0]
        if submit.security_groups:
            instances["AdditionalMasterSecurityGroups"] = submit.security_groups
            instances["AdditionalSlaveSecurityGroups"] = submit.security_groups
        request = {
            "Name": self.bundle.name,
            "ReleaseLabel": submit.release,
            "Applications": [{"Name": "Spark"}],
            "LogUri": self._log_root,
            "ServiceRole": submit.service_role,
            "JobFlowRole": submit.instance_profile,
            "Instances": instances,
            "AutoTerminationPolicy": {"IdleTimeout": IDLE_SECONDS},
            "Steps": [self._step_request("TERMINATE_CLUSTER", {})],
            # AWS's managed policy for the service role acts only on what has this tag.
            "Tags": [{"Key": "for-use-with-amazon-emr-managed-policies", "Value": "true"}],
        }
        return Call("emr", "run_job_flow", request)

    def check(self, crawls: bool) -> None:
        next(_live_clusters(), None)  # whoever may not list clusters could not end a lost one

    def start(self) -> None:
        self.id = self.call().send(once=True)["JobFlowId"]

    def stop(self) -> None:
        if not self.id:  # EMR may have made it, though its answer never came
            ours = (one["Id"] for one in _live_clusters() if one["Name"] == self.bundle.name)
            self.id = next(ours, "")
        if self.id:
            send("emr", "terminate_job_flows", JobFlowIds=[self.id])


def _live_clusters() -> Iterator[Any]:
    return listed("emr", "list_clusters", "Clusters", ClusterStates=CLUSTER_LIVES)


def _reason(status: dict[str, Any]) -> str:
    why = status.get("FailureDetails") or status.get("StateChangeReason") or {}
    return str(why.get("Message") or why.get("Reason") or "")
