"""Reach S3, or a service like it, as the environment's AWS_ variables say."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from webmill.errors import UsageError, WebmillError

# pathlib turns s3://bucket into s3:/bucket, and Hadoop's users write s3a://.
SCHEME = re.compile(r"s3a?:/+", re.IGNORECASE)
CREDENTIALS = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
REMEDIES = {
    "Unable to locate credentials|Partial credentials|config profile": CREDENTIALS,
    r"ACCESS_DENIED|AccessDenied|\(403\)|ACCESS_KEY|AccessKey|(?i:signature)|Token": (
        f"use credentials that allow this ({CREDENTIALS})"
    ),
    "NO_SUCH_BUCKET|NoSuchBucket": "create the bucket first",
    "must specify a region|configured region": "set AWS_REGION",
    "NETWORK_CONNECTION|Could not connect": "check the network and AWS_ENDPOINT_URL",
}


def is_s3(location: str | os.PathLike[str]) -> bool:
    return bool(SCHEME.match(os.fspath(location)))


def split(location: str) -> tuple[str, str]:
    """The bucket and the key, which has no slash at either end."""
    bucket, _, key = SCHEME.sub("", location, count=1).partition("/")
    if not re.fullmatch(r"[\w.-]{3,255}", bucket, re.ASCII):
        raise UsageError(f"{location} names no bucket: write s3://BUCKET/PREFIX")
    return bucket, key.strip("/")


def region() -> str | None:
    return os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")


def endpoint() -> str | None:
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


def filesystem(bucket: str | None = None) -> Any:
    """pyarrow's S3 filesystem, whose paths are BUCKET/KEY.

    S3 is asked for the bucket's region only if the environment names no region and no endpoint.
    """
    return _filesystem(None if region() or endpoint() else bucket, _surroundings())


def client(service: str = "s3", *, once: bool = False) -> Any:
    """boto3's client of an AWS service; with `once`, it never retries. Readers need none."""
    return _client(service, once, _surroundings())


@contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turn what pyarrow or boto3 raise about AWS into one line with the remedy."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        # By name, so that readers need not import botocore.
        if not isinstance(error, OSError) and not type(error).__module__.startswith("boto"):
            raise
        cause = " ".join(str(error).split()).rstrip(".")
        remedy = next((f": {fix}" for sign, fix in REMEDIES.items() if re.search(sign, cause)), "")
        raise WebmillError(f"cannot use {subject} ({cause}){remedy}") from error


def _surroundings() -> object:
    """What a connection depends on, so that none outlives a fork or a change of credentials."""
    return os.getpid(), tuple(item for item in os.environ.items() if item[0].startswith("AWS_"))


@lru_cache(maxsize=32)
def _filesystem(bucket: str | None, surroundings: object) -> Any:
    from pyarrow import fs

    with explained(f"s3://{bucket or ''}"):
        return fs.S3FileSystem(
            region=fs.resolve_s3_region(bucket) if bucket else region() or "us-east-1",
            endpoint_override=endpoint(),
            allow_delayed_open=True,  # a small file takes one request, not three
            connect_timeout=10,
            request_timeout=60,
        )


@lru_cache(maxsize=32)
def _client(service: str, once: bool, surroundings: object) -> Any:
    try:
        import boto3
        from botocore.config import Config
    except ModuleNotFoundError:
        raise WebmillError(
            'writing to AWS needs boto3: in the webmill folder, pip install ".[emr]"'
        ) from None
    # pyarrow does not read a profile's endpoint, and both must talk to the same S3.
    config = Config(
        ignore_configured_endpoint_urls=service == "s3",
        connect_timeout=10,
        retries={"mode": "standard", "total_max_attempts": 1 if once else 4},
    )
    address = endpoint() if service == "s3" else None
    with explained("AWS"):
        return boto3.Session().client(service, region(), endpoint_url=address, config=config)
