"""What EMR and EMR Serverless share: requests that can be shown, sent now, or scheduled."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from webmill.cluster.target import Call, Target
from webmill.store import s3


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
