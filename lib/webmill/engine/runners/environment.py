"""The environment variables that a cluster's tasks get from the driver."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from webmill.crawl.settings import CrawlSettings
from webmill.workers.pool import WORKER_ENVIRONMENT

# Where S3 is. None of these is a secret.
S3_ADDRESS = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION")
S3_SWITCHES = ("AWS_EC2_METADATA_DISABLED",)
S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def secret_names(settings: Mapping[str, Any]) -> list[str]:
    """The variables that hold keys or passwords which tasks use. A proxy's URL may hold one."""
    proxies = [name for name in os.environ if name.lower().endswith("_proxy")]
    return [*S3_KEYS, *proxies, *CrawlSettings(**settings["crawl"]).variables]


def task_environment(secrets: Sequence[str] = ()) -> dict[str, str]:
    names = (*S3_ADDRESS, *S3_SWITCHES, *secrets)
    return WORKER_ENVIRONMENT | {name: os.environ[name] for name in names if name in os.environ}
