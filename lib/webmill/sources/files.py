"""Open a user's file, wherever it is and whatever its compression, and name it in any error."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from webmill import urls
from webmill.errors import WebmillError
from webmill.html.decode import decode_plain, plain_encoding
from webmill.section import KB, MB
from webmill.sources.formats import compression_of
from webmill.sources.web_file import WebFile
from webmill.store import s3

MAX_LINE_BYTES = 4 * MB
BUFFER_BYTES = 256 * KB
S3_BUFFER_BYTES = 8 * MB  # each read is a request

Skip = Callable[[str, str, str], None]
"""Told of each thing that is left out: what, why, and any detail."""


class File(NamedTuple):
    path: str
    name: str
    """Its path inside the source."""
    size: int
    modified: int | None
    is_named: bool = True
    """Given by name or by pattern, and not found in a folder."""


class ContentError(WebmillError):
    """The file could be reached, but it is damaged or not what its name says."""


def is_remote(path: str) -> bool:
    return s3.is_s3(path) or urls.is_web(path)


def on_s3(path: str) -> tuple[Any, str]:
    """The filesystem of an s3:// URI, and its path there."""
    bucket, key = s3.split(path)
    return s3.filesystem(bucket), f"{bucket}/{key}".rstrip("/")


def open_stored(path: str) -> BinaryIO:
    """The bytes as they are stored, open for seeking."""
    if urls.is_web(path):
        return io.BufferedReader(WebFile(path), BUFFER_BYTES)
    if s3.is_s3(path):
        filesystem, key = on_s3(path)
        file = filesystem.open_input_file(key)
        return io.BufferedReader(file, min(max(file.size(), 1), S3_BUFFER_BYTES))
    return open(path, "rb")  # noqa: PTH123 (a Path costs more than the call)


def open_bytes(path: str) -> BinaryIO:
    """The bytes after unpacking."""
    if not (compression := compression_of(path)):
        return open_stored(path)
    return io.BufferedReader(pa.input_stream(open_stored(path), compression), BUFFER_BYTES)


def open_utf8(path: str) -> BinaryIO:
    """The bytes after unpacking, made UTF-8 if Windows saved them as "Unicode"."""
    if (encoding := plain_encoding(read_head(path, 4))).startswith("utf-16"):
        wide = pa.PythonFile(open_bytes(path), "r")
        return io.BufferedReader(pa.transcoding_input_stream(wide, encoding, "utf-8"))
    return open_bytes(path)


def open_undecoded(path: str) -> io.TextIOWrapper:
    """One character a byte, and one kind of line end. Give whole lines of it to `decoded`."""
    return io.TextIOWrapper(open_utf8(path), "latin-1")


def decoded(undecoded: str) -> str:
    return decode_plain(undecoded.encode("latin-1"))


def read_head(path: str, size: int) -> bytes:
    with open_bytes(path) as file:
        return read_up_to(file, size)


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """Like `read`, which would set aside the whole size even for a short file."""
    chunks = []
    while size > 0 and (chunk := file.read(min(size, BUFFER_BYTES))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def text_blocks(path: str, size: int = BUFFER_BYTES) -> Iterator[str]:
    """Whole lines of a text file, about this many bytes at a time, less the last line's end."""
    with reading(path), open_undecoded(path) as file:
        while block := file.read(size):
            if len(rest := file.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
                raise ContentError(f"{path} has a line of over {MAX_LINE_BYTES // MB} MB")
            # Files that were joined have byte-order marks within.
            yield decoded(block + rest).replace("\n\ufeff", "\n").removesuffix("\n")


def lines(path: str) -> Iterator[str]:
    """The lines of a text file, without their ends."""
    return (line for block in text_blocks(path) for line in block.split("\n"))


def printable(path: str | bytes) -> str:
    """A path as text, with any bytes that are not UTF-8 written as escapes."""
    if isinstance(path, str) and path.isascii():
        return path
    return os.fsencode(path).decode(errors="backslashreplace")


@contextmanager
def reading(path: str) -> Iterator[None]:
    name = printable(path)
    try:
        yield
    except UnicodeError as error:
        raise ContentError(f"{name} is not all text of one encoding: save it as UTF-8") from error
    except (OSError, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0]
        # An outage must end the run, or the pages of the file would leave the store.
        if s3.is_s3(path) and (isinstance(error, FileNotFoundError) or "AWS Error" in cause):
            with s3.explained(name):
                raise OSError(cause) from error
        cause = getattr(error, "strerror", None) or cause
        raise ContentError(f"cannot read {name}: {cause}") from error
