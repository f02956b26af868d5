"""Open a user's file, whatever its compression, and name it in any error."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from webmill.errors import WebmillError
from webmill.html.decode import plain_encoding
from webmill.section import MB
from webmill.sources.formats import compression_of

HEAD_BYTES = 4 * MB


def open_bytes(path: str) -> pa.NativeFile:
    return pa.input_stream(Path(path).open("rb"), compression=compression_of(path))


def read_head(path: str, size: int) -> bytes:
    with open_bytes(path) as file:
        return bytes(file.read(size if compression_of(path) else min(size, file.size())))


def encoding_of(path: str) -> str:
    head = read_head(path, HEAD_BYTES)
    whole_lines = head.rpartition(b"\n")[0] if len(head) == HEAD_BYTES else head
    return plain_encoding(whole_lines)


def lines(path: str) -> Iterator[str]:
    """The lines of a text file, without their ends."""
    with reading(path), io.TextIOWrapper(open_bytes(path), encoding_of(path)) as file:
        yield file.readline().removeprefix("\ufeff").rstrip("\n")
        for line in file:
            yield line.rstrip("\n")


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise WebmillError(f"{path} is not all {error.encoding} text: save it as UTF-8") from error
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise WebmillError(f"cannot read {path}: {cause}") from error
