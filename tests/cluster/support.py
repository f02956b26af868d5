"""moto runs no steps, so these tests play EMR's part."""

import shutil

import pytest
from moto.core import DEFAULT_ACCOUNT_ID
from moto.emr.models import emr_backends

from tests.aws import REGION
from webmill.engine.report import Watcher
from webmill.store.folder import Folder

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
SITE = "http://127.0.0.1:9/"  # never fetched
ROLE = f"arn:aws:iam::{DEFAULT_ACCOUNT_ID}:role/webmill"
SERVERLESS = {
    "submit.to": "emr-serverless",
    "submit.role": ROLE,
    "submit.subnets": ["subnet-1"],
    "submit.security_groups": ["sg-1"],
}


def clusters():
    return list(emr_backends[DEFAULT_ACCOUNT_ID][REGION].clusters.values())


class When(Watcher):
    """Keeps what submit says, and acts once, when it first says certain words."""

    def __init__(self, words=None, action=None):
        self.said, self._words, self._action = [], words, action

    def message(self, text):
        self.said.append(text)
        if self._words and self._words in text:
            self._words = None
            self._action()


def staged(bucket):
    """The folder of the one run that has been submitted to this bucket."""
    [name] = Folder(bucket).names("webmill-submit/runs")
    return Folder(f"{bucket}/webmill-submit/runs/{name}")


def leave_result(bucket, status, output):
    for name, text in {"status.txt": f"{status}\n", "output.txt": output}.items():
        with staged(bucket).create(name) as file:
            file.write(text.encode())
