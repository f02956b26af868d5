"""The request that a schedule holds is sent on to moto, as EventBridge would send it."""

import json

import pytest
from botocore import xform_name

from tests.aws import keys
from tests.cluster.support import ROLE, SERVERLESS, SITE, clusters, staged
from webmill import UsageError, schedule, schedules, unschedule
from webmill.store import s3

pytestmark = pytest.mark.usefixtures("few_libraries")
ON_EMR = {"submit.to": "emr", "submit.scheduler_role": ROLE}


def in_own_case(value, shape):
    """Name each field as the service's model does. One that is not capitalised is an error."""
    if shape.type_name == "list":
        return [in_own_case(item, shape.member) for item in value]
    if shape.type_name != "structure":
        return value
    names = {name[0].upper() + name[1:]: name for name in shape.members}
    return {names[key]: in_own_case(one, shape.members[names[key]]) for key, one in value.items()}


def fire(name):
    target = s3.client("scheduler").get_schedule(Name=f"webmill-{name}")["Target"]
    service, action = target["Arn"].removeprefix("arn:aws:scheduler:::aws-sdk:").split(":")
    client = s3.client({"emr": "emr", "emrserverless": "emr-serverless"}[service])
    shape = client.meta.service_model.operation_model(action[0].upper() + action[1:]).input_shape
    request = in_own_case(json.loads(target["Input"]), shape)
    return request, getattr(client, xform_name(action))(**request)


def test_a_schedule_starts_a_cluster_and_is_replaced_listed_and_removed(bucket):
    store = f"{bucket}/s"
    assert "cron(0 3 ? * * *)" in schedule(SITE, store, name="n", settings=ON_EMR)
    assert keys(bucket) == schedules("eventbridge") == []
    schedule(SITE, store, name="n", settings=ON_EMR, install=True)
    fire("n")
    assert clusters()[-1].steps[0].args[-1] == staged(bucket).path("main.py")
    assert "main.py" in staged(bucket).names("")
    later = {"at": "4:05", "days": "sat", "timezone": "Europe/Paris"}
    schedule(SITE, store, name="n", settings=ON_EMR, install=True, **later)
    kept = s3.client("scheduler").get_schedule(Name="webmill-n")
    assert kept["ScheduleExpression"] == "cron(5 4 ? * SAT *)"
    assert [one.when for one in schedules("eventbridge")] == ["sat at 04:05 Europe/Paris"]
    unschedule(store, scheduler="eventbridge")
    assert schedules("eventbridge") == []


def test_a_schedule_starts_a_new_serverless_run_each_time(bucket):
    schedule(SITE, f"{bucket}/s", name="s", settings=ON_EMR | SERVERLESS, install=True)
    request, answer = fire("s")
    unschedule(name="s", scheduler="eventbridge")
    assert answer["jobRunId"]
    assert request["clientToken"] == "<aws.scheduler.execution-id>"
    [defaults] = request["configurationOverrides"]["applicationConfiguration"]
    archives = [uri.split("#")[0] for uri in defaults["properties"]["spark.archives"].split(",")]
    assert {s3.split(uri)[1] for uri in archives} < set(keys(bucket))


def test_a_crawl_with_a_login_needs_a_secret(bucket):
    settings = ON_EMR | {"crawl.credentials": ["http://127.0.0.1:9 basic WIKI_LOGIN"]}
    with pytest.raises(UsageError, match=r"needs WIKI_LOGIN.*submit\.secret"):
        schedule(SITE, f"{bucket}/s", settings=settings, install=True)
