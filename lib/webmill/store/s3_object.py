"""One S3 object that several writers compete for, through conditional writes."""

import time
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from webmill.errors import WebmillError
from webmill.store import s3

CONFLICT_ATTEMPTS = 5


class Version(NamedTuple):
    etag: str
    author: str
    size: int
    age: float
    """Seconds since it was written, by S3's clock, so that no two machines' need agree."""


class S3Object:
    def __init__(self, uri: str) -> None:
        self._uri, self._client = uri, s3.client()
        bucket, key = s3.split(uri)
        self._address = {"Bucket": bucket, "Key": key}

    def version(self) -> Version | None:
        with s3.explained(self._uri):
            try:
                head = self._client.head_object(**self._address)
            except self._client.exceptions.ClientError as error:
                if error.response["Error"]["Code"] == "404":
                    return None
                raise
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"])
        age = (now - head["LastModified"]).total_seconds()
        return Version(head["ETag"], head["Metadata"].get("author", ""), head["ContentLength"], age)

    def write(self, content: bytes, author: str, replacing: Version | None) -> bool:
        """Write if the object is still that version, or for None absent. Return whether it was."""
        condition = {"IfMatch": replacing.etag} if replacing else {"IfNoneMatch": "*"}
        request = {**self._address, **condition, "Body": content, "Metadata": {"author": author}}
        for attempt in range(CONFLICT_ATTEMPTS):
            with s3.explained(self._uri):
                try:
                    self._client.put_object(**request)
                    return True
                except self._client.exceptions.ClientError as error:
                    code = error.response["Error"]["Code"]
                    if code in ("PreconditionFailed", "NoSuchKey"):
                        # If an answer was lost, boto3's second try failed on our own first.
                        return (found := self.version()) is not None and found.author == author
                    if code != "ConditionalRequestConflict":
                        raise
            time.sleep(0.1 * 2**attempt)
        raise WebmillError(f"others keep writing {self._uri}: try again when they have ended")
