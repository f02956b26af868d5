"""The text and title of a PDF.

A small PDF can unpack to gigabytes, or keep PDFium busy for hours inside one call. So a process of
its own, `pdf_reader`, reads it under limits, and is replaced when it dies of one.
"""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading

from webmill.html.errors import UnreadableError

MAX_SECONDS = 60  # of processor time; a thousand pages take two or three

_turn = threading.Lock()
_readers: dict[int, subprocess.Popen[bytes]] = {}  # by owner, since a fork must not share one


def read_pdf(body: bytes) -> tuple[str, str]:
    """Return the text and the title."""
    with _turn:
        answer = _ask(body)
    if "reason" in answer:
        raise UnreadableError(answer["reason"])
    return answer["text"], answer["title"]


def _ask(body: bytes) -> dict[str, str]:
    reader = _reader()
    assert reader.stdin is not None
    assert reader.stdout is not None
    try:
        reader.stdin.write(b"%d %f\n" % (len(body), MAX_SECONDS))
        reader.stdin.write(body)
        reader.stdin.flush()
        return dict(json.loads(reader.stdout.readline()))
    except (BrokenPipeError, ValueError):
        slow = _stop_reader() == -signal.SIGPROF
        return {"reason": "PDF takes too long to read" if slow else "PDF too complex to read"}
    except BaseException:  # its answer would be taken for the next file's
        _stop_reader()
        raise


def _reader() -> subprocess.Popen[bytes]:
    if os.getpid() in _readers and _readers[os.getpid()].poll() is not None:
        _stop_reader()
    if os.getpid() not in _readers:
        _readers[os.getpid()] = subprocess.Popen(
            [sys.executable, "-P", "-m", "webmill.html.pdf_reader"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    return _readers[os.getpid()]


@atexit.register
def _stop_reader() -> int | None:
    """Return how this process's reader ended, if it had one."""
    reader = _readers.pop(os.getpid(), None)
    if reader is None:
        return None
    with contextlib.suppress(BrokenPipeError), reader:  # closes the pipes and waits
        reader.kill()
    return reader.wait()
