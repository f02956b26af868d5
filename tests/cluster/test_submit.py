"""submit against moto: what is sent, what is reported, and what is left running."""

import json
import os
import re
import signal
import socket

import pytest
from moto.emrserverless import models as serverless_models

from tests.aws import keys
from tests.cluster.support import SERVERLESS, SITE, When, clusters, leave_result, needs_java, staged
from tests.support import ROOT, cli
from webmill import UsageError, WebmillError, submit
from webmill.cluster import emr, follow
from webmill.store import s3
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot, Source
from webmill.store.writer import writing

pytestmark = pytest.mark.usefixtures("few_libraries")


def to_emr(bucket, action=None, settings=None, **options):
    watcher = When("step RUNNING", action)
    report = submit(SITE, f"{bucket}/s", to="emr", settings=settings, watcher=watcher, **options)
    return report, watcher.said


def end_step(state):
    clusters()[-1].steps[-1].state = state


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def sent(monkeypatch):
    """The requests to EMR, and what to raise instead of the answers to some."""
    requests, faults, real = [], {}, emr.send

    def send(service, operation, once=False, **request):
        requests.append((operation, request))
        if operation == "cancel_steps":  # moto lacks it
            return {}
        answer = real(service, operation, once=once, **request)
        if operation in faults:
            raise faults[operation]
        return answer

    monkeypatch.setattr(emr, "send", send)
    monkeypatch.setattr("webmill.cluster.aws.send", send)
    return requests, faults


def test_a_dry_run_prints_what_is_then_sent(bucket, sent):
    dry, said = to_emr(bucket, dry_run=True)
    assert keys(bucket) == sent[0] == []
    assert said == ["On a new emr-7.13.0 cluster of 1 + 2 m5.xlarge, for at most 12 hours."]
    to_emr(bucket, detach=True)
    text = re.sub(r"webmill-\d{8}T\d{6}-\w{4}", clusters()[-1].name, dry.request)
    assert json.loads(text.partition("# aws emr run-job-flow")[2]) == dict(sent[0])["run_job_flow"]
    assert sorted(re.findall(r"^# s3://[^/]+/([^,\n]+)", text, re.MULTILINE)) == keys(bucket)
    assert staged(bucket).open("main.py").read().decode() in text
    assert not clusters()[-1].keep_job_flow_alive_when_no_steps
    assert clusters()[-1].steps[0].action_on_failure == "TERMINATE_CLUSTER"


def test_the_example_needs_no_credentials_for_a_dry_run():
    bare = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    command = ["submit", "-s", "s3://my-bucket/store", "-c", ROOT / "conf/emr.toml", "--dry-run"]
    done = cli(*command, "--json", env=bare)
    assert "run-job-flow" in json.loads(done.stdout)["request"]
    assert "at most 6 hours" in done.stderr


def test_libraries_are_uploaded_once(bucket):
    said = [to_emr(bucket, detach=True)[1] for _ in range(2)]
    assert [any("Packing" in line for line in lines) for lines in said] == [True, False]


@pytest.mark.parametrize(("status", "kind"), [(1, WebmillError), (2, UsageError)])
def test_the_runs_own_error_is_raised(bucket, status, kind):
    def fail():
        leave_result(bucket, status, "crawl: 1 of 2\nerror: the sources gave no pages\n")
        end_step("FAILED")

    with pytest.raises(kind, match=r"^the sources gave no pages; the logs are in s3://.*/j-") as e:
        to_emr(bucket, fail)
    assert e.type is kind


@pytest.mark.parametrize("state", ["FAILED", "CANCELLED", "INTERRUPTED", "COMPLETED"])
def test_a_step_that_left_no_result_has_failed(bucket, state):
    with pytest.raises(WebmillError, match=f"step {state}"):
        to_emr(bucket, lambda: end_step(state))


def test_a_cluster_that_dies_ends_the_wait(bucket):
    with pytest.raises(WebmillError, match="cluster TERMINATED"):
        to_emr(bucket, lambda: clusters()[-1].terminate())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_ends_the_new_cluster(bucket, number):
    inherited = signal.signal(
        number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
    )
    try:
        with pytest.raises(KeyboardInterrupt):
            to_emr(bucket, lambda: signal.raise_signal(number))
    finally:
        signal.signal(number, inherited)
    assert clusters()[-1].state == "TERMINATED"


def test_a_cluster_whose_id_never_came_is_ended(bucket, sent):
    sent[1]["run_job_flow"] = WebmillError("connection lost")
    with pytest.raises(WebmillError, match="connection lost"):
        to_emr(bucket)
    assert (clusters()[-1].name, clusters()[-1].state) == (sent[0][0][1]["Name"], "TERMINATED")


def test_a_cluster_that_cannot_be_ended_is_named(bucket, sent, monkeypatch):
    monkeypatch.setattr(follow, "OUTAGE_SECONDS", 0.05)
    outage = dict.fromkeys(["describe_cluster", "terminate_job_flows"], WebmillError("expired"))
    with pytest.raises(
        WebmillError, match=r"STILL BE RUNNING.*terminate-clusters --cluster-ids j-"
    ):
        to_emr(bucket, lambda: sent[1].update(outage))


def test_an_existing_cluster_gets_a_step_and_is_left_running(bucket, sent):
    machines = {"MasterInstanceType": "m5.xlarge", "SlaveInstanceType": "m5.xlarge"}
    cluster = s3.client("emr").run_job_flow(
        Name="theirs",
        ReleaseLabel="emr-7.13.0",
        Applications=[{"Name": "Spark"}],
        Instances={"InstanceCount": 2, "KeepJobFlowAliveWhenNoSteps": True, **machines},
    )["JobFlowId"]
    with pytest.raises(KeyboardInterrupt):
        to_emr(bucket, interrupt, {"submit.cluster": cluster, "submit.workers": 5})
    [step] = clusters()[-1].steps
    assert (clusters()[-1].state, step.action_on_failure) == ("RUNNING", "CONTINUE")
    assert "spark.executor.instances=3" in step.args
    assert sent[0][-1] == ("cancel_steps", {"ClusterId": cluster, "StepIds": [step.id]})
    assert "stop" in staged(bucket).names("")


def test_serverless_makes_one_application_and_gives_the_result(bucket):
    def run():
        watcher = When("Started", lambda: leave_result(bucket, 0, "Snapshot 1\n"))
        report = submit(SITE, f"{bucket}/s", settings=SERVERLESS, watcher=watcher)
        assert "Snapshot 1" in watcher.said
        Folder(bucket).delete_tree("webmill-submit/runs")
        return re.search(r"applications/(\w+)/jobs/(\w+)/", report.logs).groups()

    (first, _), (application, job) = run(), run()
    assert first == application
    found = s3.client("emr-serverless").get_job_run(applicationId=application, jobRunId=job)
    assert found["jobRun"]["networkConfiguration"]["subnetIds"] == ["subnet-1"]
    assert found["jobRun"]["executionTimeoutMinutes"] == 12 * 60 + 10


def test_an_interrupt_cancels_the_serverless_run(bucket, monkeypatch):
    runs, make = [], serverless_models.JobRun.__init__

    def running(self, **fields):
        make(self, **fields)
        self.state = "RUNNING"
        runs.append(self)

    monkeypatch.setattr(serverless_models.JobRun, "__init__", running)
    with pytest.raises(KeyboardInterrupt):
        submit(SITE, f"{bucket}/s", settings=SERVERLESS, watcher=When("RUNNING", interrupt))
    assert [run.state for run in runs] == ["CANCELLED"]


def test_a_serverless_crawl_without_a_network_is_refused(bucket):
    with writing(Folder(f"{bucket}/s")) as writer:
        writer.commit(Snapshot(sources=[Source(SITE, None)]))
    made = s3.client("emr-serverless").create_application(releaseLabel="emr-7.13.0", type="SPARK")
    offline = SERVERLESS | {"submit.subnets": [], "submit.security_groups": []}
    for settings in (offline, offline | {"submit.application": made["applicationId"]}):
        with pytest.raises(UsageError, match=r"no web site .* submit\.subnets"):
            submit(store=f"{bucket}/s", settings=settings)
    assert Folder(bucket).names("") == ["s"]


@pytest.mark.parametrize(
    ("source", "store", "settings", "complaint"),
    [
        (SITE, "s3://abc/s", {"submit.to": None}, "no cluster is named"),
        (SITE, "s3://abc/s", {"submit.to": "hadoop"}, "cannot submit to 'hadoop'"),
        (SITE, "store", {}, "cannot reach a local store"),
        (ROOT / "sample_data", "s3://abc/s", {}, "copy it to S3"),
        (SITE, "s3://abc/s", {"categories.labels": "a.csv"}, r"a\.csv: .* in categories\.labels"),
        (SITE, "s3://abc/s", {"focus.examples": [SITE, "mine"]}, r"mine: .* in focus\.examples"),
        (SITE, "s3://abc/s", {"crawl.ca_file": "/ca.pem"}, r"machines lack /ca\.pem"),
        (SITE, "s3://abc", {}, "is in the store"),
        (SITE, "s3://abc/s", {"submit.staging": "s3://abc/a,b"}, "only letters"),
        (SITE, "s3://abc/s", {"spark.conf": ["a=" + "b" * 10_000]}, "at most 10240"),
        (SITE, "s3://abc/s", SERVERLESS | {"submit.role": None}, "needs submit.role"),
        (SITE, "s3://abc/s", {"submit.requirements": ["a b"]}, "submit.requirements"),
    ],
)
def test_what_cannot_work_is_refused_at_once(source, store, settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        submit(source, store, settings={"submit.to": "emr"} | settings, dry_run=True)


def test_a_codec_in_a_local_file_is_refused(monkeypatch):
    monkeypatch.setenv("WEBMILL_CODECS", str(ROOT / "tests/index/own_codec.py"))
    with pytest.raises(UsageError, match="file of the codec own_codec"):
        submit(SITE, "s3://abc/s", to="emr", settings={"postings.codec": "own_codec"}, dry_run=True)


def test_a_local_file_that_the_store_remembers_is_refused_until_it_is_replaced(bucket):
    with writing(Folder(f"{bucket}/s")) as writer:
        remembered = {"categories.labels": "/home/labels.csv"}
        writer.commit(Snapshot(sources=[Source(SITE, None)], settings=remembered))
    with pytest.raises(UsageError, match=r"cannot reach /home/labels\.csv"):
        to_emr(bucket)
    assert Folder(bucket).names("") == ["s"]
    to_emr(bucket, settings={"categories.labels": f"{bucket}/labels.csv"}, detach=True)
    assert f"{bucket}/labels.csv" in staged(bucket).open("settings.toml").read().decode()


def test_missing_credentials_get_the_remedy(bucket, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(WebmillError, match="set AWS_ACCESS_KEY_ID"):
        to_emr(bucket)


@needs_java
def test_missing_java_and_an_unreachable_master_get_the_remedy(tmp_path, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(WebmillError, match="no Spark master answers"):
            submit(SITE, tmp_path / "s", to=master)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(WebmillError, match="install Java"):
        submit(SITE, tmp_path / "s", to="local")


def test_yarn_gets_the_archives_and_a_size(tmp_path):
    settings = {"spark.conf": ["spark.executor.memory=9g", "spark.speculation=true"]}
    request = submit(SITE, tmp_path / "s", to="yarn", settings=settings, dry_run=True).request
    command = request.splitlines()[-1]
    assert re.search(r"--master yarn .* --archives 'file:///\S+#environment,\S+#code'", command)
    for part in ("executor.instances=4", "executor.memory=9g", "speculation=false"):
        assert f"--conf spark.{part} " in command
