"""Open the file that an export goes to: on disk, on S3, or standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pyarrow import fs

from webmill.errors import UsageError, WebmillError
from webmill.sources.files import on_s3
from webmill.store import s3
from webmill.store.folder import Folder

STANDARD_OUTPUT = "-"


@contextmanager
def created(out: str, store: Folder, overwrite: bool) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    if out == STANDARD_OUTPUT:
        if sys.stdout.isatty():  # which would obey any escape codes in the pages
            raise UsageError("send the export to a file or a pipe; webmill sql shows rows here")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Folder(out).location
    if f"{target}/".startswith(f"{store.location}/"):
        raise UsageError(f"{out} is inside the store: choose another place")
    drafted = _on_s3 if s3.is_s3(target) else _on_disk
    with drafted(target, overwrite) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def _on_disk(target: str, overwrite: bool) -> Iterator[Path]:
    path = Path(target)
    if path.exists() and not path.is_file():
        raise UsageError(f"{target} is not a plain file: name one, or - for standard output")
    _check_free(target, path.exists(), overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".webmill-{token_hex(4)}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _on_s3(target: str, overwrite: bool) -> Iterator[Path]:
    """Through a local file, since closing an upload publishes it even after an error."""
    filesystem, key = on_s3(target)
    with s3.explained(target):
        _check_free(target, filesystem.get_file_info(key).is_file, overwrite)
    with TemporaryDirectory() as folder:
        yield (draft := Path(folder, "export"))
        with s3.explained(target):
            fs.copy_files(str(draft), key, destination_filesystem=filesystem)


def _check_free(target: str, exists: bool, overwrite: bool) -> None:
    if exists and not overwrite:
        raise WebmillError(f"{target} exists: choose another name, or give --overwrite")
