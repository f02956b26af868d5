"""Say what to do about a full disk."""

import errno
import os
from tempfile import gettempdir

from webmill.errors import RunnerError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def lack_of_room(error: BaseException) -> RunnerError | None:
    if not (isinstance(error, OSError) and error.errno in NO_ROOM):
        return None
    return RunnerError(
        f"{os.strerror(error.errno)}: make room for the store (webmill gc --keep 1) "
        f"and for the workers' files in {gettempdir()}, then run again"
    )
