"""A folder that is a prefix in an S3 bucket. pyarrow moves the bytes, and boto3 does the rest."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from secrets import token_hex
from typing import Any

import pyarrow as pa
from pyarrow import fs

from webmill.errors import UsageError, WebmillError
from webmill.store import s3
from webmill.store.folder import Folder, Location
from webmill.store.s3_lease import Lease
from webmill.store.s3_object import S3Object

DELETIONS_PER_REQUEST = 1000


class S3Folder(Folder):
    is_remote = True

    def __init__(self, location: Location) -> None:
        self._bucket, prefix = s3.split(os.fspath(location))
        if prefix and {"", ".", ".."} & set(prefix.split("/")):
            raise UsageError(f"{location} must not hold '//', '.' or '..': write it in full")
        self.location = f"s3://{self._bucket}/{prefix}".rstrip("/")

    def open(self, name: str) -> pa.NativeFile:
        with s3.explained(self.location):
            return self._filesystem.open_input_file(self._arrow_path(name))

    def create(self, name: str) -> pa.NativeFile:
        with s3.explained(self.location):
            return self._filesystem.open_output_stream(self._arrow_path(name), compression=None)

    def create_exclusively(self, name: str, content: bytes, *, durable: bool = False) -> bool:
        return S3Object(self.path(name)).write(content, author=token_hex(8), replacing=None)

    def sync(self, names: Iterable[str]) -> None:
        """An object is durable once it is written."""

    def move(self, name: str, new_name: str) -> None:
        with s3.explained(self.location):
            source = {"Bucket": self._bucket, "Key": self._key(name)}
            s3.client().copy(source, self._bucket, self._key(new_name))
        self.delete(name)

    def names(self, folder: str) -> list[str]:
        return sorted(info.base_name for info in self._list(folder, recursive=False))

    def sizes(self, folder: str) -> dict[str, int]:
        start = len(self._arrow_path("")) + 1
        files = (info for info in self._list(folder, recursive=True) if info.is_file)
        return dict(sorted((info.path[start:], info.size) for info in files))

    def delete(self, *names: str) -> None:
        # Not through pyarrow, which takes three requests a file and leaves an object per folder.
        for start in range(0, len(names), DELETIONS_PER_REQUEST):
            keys = [{"Key": self._key(name)} for name in names[start:][:DELETIONS_PER_REQUEST]]
            with s3.explained(self.location):
                answer = s3.client().delete_objects(Bucket=self._bucket, Delete={"Objects": keys})
            for failure in answer.get("Errors", ()):
                raise WebmillError(
                    f"cannot delete s3://{self._bucket}/{failure['Key']}: {failure['Message']}"
                )

    def delete_tree(self, folder: str) -> None:
        self.delete(*self.sizes(folder))

    def prune(self, *folders: str) -> None:
        """A prefix is gone with its last object."""

    @contextmanager
    def locked(self, name: str) -> Iterator[Callable[[], bool]]:
        lease = Lease(S3Object(self.path(name)))
        if not lease.take():
            raise self._taken()
        try:
            yield lease.renew
        finally:
            lease.release()

    def dataset(self, names: Iterable[str]) -> Any:
        """Parquet files as one table that is read on demand."""
        from pyarrow.dataset import dataset

        with s3.explained(self.location):
            return dataset([self._arrow_path(name) for name in names], filesystem=self._filesystem)

    @property
    def _filesystem(self) -> Any:
        return s3.filesystem(self._bucket)

    def _arrow_path(self, name: str) -> str:
        return self.path(name).removeprefix("s3://")

    def _key(self, name: str) -> str:
        return self._arrow_path(name).partition("/")[2]

    def _list(self, folder: str, recursive: bool) -> list[Any]:
        selector = fs.FileSelector(self._arrow_path(folder), True, recursive)
        with s3.explained(self.location):
            return list(self._filesystem.get_file_info(selector))
