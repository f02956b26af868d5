"""What EMR and EMR Serverless share: requests that can be shown, sent now, or scheduled."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from webmill.cluster.target import Target
from webmill.store import s3


class Call(NamedTuple):
    """One request to AWS, as boto3 takes it."""

    service: str
    operation: str
    request: dict[str, Any]

    def send(self, *, once: bool = False) -> Any:
        return send(self.service, self.operation, once=once, **self.request)

    def __str__(self) -> str:
        request = json.dumps(self.request, indent=2, ensure_ascii=False)
        return f"# aws {self.service} {self.operation.replace('_', '-')}\n{request}\n"


class AwsTarget(Target):
    @abstractmethod
    def call(self) -> Call:
        """The request that starts the run."""

    def prepare(self) -> None:
        """Make whatever that request refers to."""

    def describe(self) -> str:
        return str(self.call())

    @property
    def _log_root(self) -> str:
        return self.bundle.staging.path("logs/")


def send(service: str, operation: str, *, once: bool = False, **request: Any) -> Any:
    """With `once`, a lost answer is an error, where sending again could start a second cluster."""
    with s3.explained(service):
        return getattr(s3.client(service, once=once), operation)(**request)


def listed(service: str, operation: str, key: str, **request: Any) -> Iterator[Any]:
    with s3.explained(service):
        for page in s3.client(service).get_paginator(operation).paginate(**request):
            yield from page[key]
