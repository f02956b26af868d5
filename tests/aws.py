"""AWS for tests: moto's server on loopback. Import the fixture `aws`, or `bucket` with it.

from tests.aws import aws, bucket  # noqa: F401
"""

import logging
import os
from functools import cache
from secrets import token_hex

import pytest

from webmill.store import s3

REGION = "us-east-1"


def fake_environment(endpoint):
    return {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "not-a-real-secret",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


@cache
def _endpoint():
    """One server a process, and inside it, so that tests can reach into moto's state."""
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    return f"http://127.0.0.1:{server.get_host_and_port()[1]}"


@pytest.fixture(scope="module")
def aws():
    """Point this process and its children at moto, with fake keys. Gives the variables set."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in fake_environment("http://127.0.0.1:0").items():
            patch.setenv(name, value)
        patch.setenv("AWS_ENDPOINT_URL", _endpoint())
        yield fake_environment(_endpoint())


def new_bucket():
    name = f"bucket-{token_hex(4)}"
    s3.client().create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture
def bucket(aws):
    """The URI of a new, empty bucket."""
    return new_bucket()


def keys(uri):
    """All the keys below a URI, from the bucket's root, as boto3 lists them."""
    name, prefix = s3.split(uri)
    pages = s3.client().get_paginator("list_objects_v2").paginate(Bucket=name, Prefix=prefix)
    return [item["Key"] for page in pages for item in page.get("Contents", ())]
