"""Schedules in EventBridge Scheduler, which sends the request that `submit` would."""

import json
from typing import Any

from webmill.cluster.aws import AwsTarget, Call, listed, send
from webmill.errors import UsageError
from webmill.schedulers.entry import Schedule, labelled
from webmill.schedulers.timetable import Timetable

SERVICE, PREFIX = "scheduler", "webmill-"
EACH_NIGHTS_TOKEN = "<aws.scheduler.execution-id>"  # with a fixed one, only the first would run


def render(schedule: Schedule, when: Timetable, target: AwsTarget) -> Call:
    if not (role := target.submit.scheduler_role):
        raise UsageError("EventBridge needs submit.scheduler_role: a role that may start the run")
    service, operation, request = target.call()
    if takes_token := "clientToken" in request:
        request = request | {"clientToken": EACH_NIGHTS_TOKEN}
    first, *others = operation.split("_")
    action = f"{service.replace('-', '')}:{first}{''.join(map(str.title, others))}"
    creation = {
        "Name": PREFIX + schedule.name,
        "Description": schedule.label,
        "ScheduleExpression": when.for_eventbridge,
        "ScheduleExpressionTimezone": when.zone or "UTC",
        "FlexibleTimeWindow": {"Mode": "OFF"},
        "Target": {
            "Arn": f"arn:{role.split(':')[1]}:scheduler:::aws-sdk:{action}",
            "RoleArn": role,
            "Input": json.dumps(_capitalised(request)),
            # EMR takes no token, so a second try could start a second cluster.
            "RetryPolicy": {"MaximumRetryAttempts": 3 if takes_token else 0},
        },
    }
    return Call(SERVICE, "create_schedule", creation)


def install(creation: Call) -> None:
    exists = creation.request["Name"] in _names()
    send(SERVICE, "update_schedule" if exists else creation.operation, **creation.request)


def installed() -> list[Schedule]:
    schedules = (send(SERVICE, "get_schedule", Name=name) for name in _names())
    return labelled(schedule.get("Description", "") for schedule in schedules)


def remove(name: str) -> None:
    send(SERVICE, "delete_schedule", Name=PREFIX + name)


def _names() -> list[str]:
    found = listed(SERVICE, "list_schedules", "Schedules", GroupName="default", NamePrefix=PREFIX)
    return [schedule["Name"] for schedule in found]


def _capitalised(value: Any) -> Any:
    """The scheduler wants every service's fields so. Spark's properties are not fields."""
    if isinstance(value, list):
        return list(map(_capitalised, value))
    if not isinstance(value, dict):
        return value
    return {
        key[0].upper() + key[1:]: inner if key == "properties" else _capitalised(inner)
        for key, inner in value.items()
    }
