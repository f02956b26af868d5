"""The environment variables that a cluster's tasks get from the driver."""

import os

from webmill.engine.runners.pool import WORKER_ENVIRONMENT

# Where S3 is. None of these is a secret.
S3_ADDRESS = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION")
S3_SWITCHES = ("AWS_EC2_METADATA_DISABLED",)
S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def task_environment(with_keys: bool = False) -> dict[str, str]:
    names = S3_ADDRESS + S3_SWITCHES + (S3_KEYS if with_keys else ())
    return WORKER_ENVIRONMENT | {name: os.environ[name] for name in names if name in os.environ}
