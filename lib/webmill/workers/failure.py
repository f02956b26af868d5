"""Tell of a task's exception in a form that can cross from one process to another."""

import traceback

from webmill.errors import WebmillError
from webmill.store.room import lack_of_room


def task_failure(error: BaseException) -> WebmillError:
    """One line that says what went wrong and where, with the traceback as a note."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = " ".join(f"{type(error).__name__}: {error}".split())
    where = "" if isinstance(error, OSError) else f" ({frame.filename}, line {frame.lineno})"
    failure = lack_of_room(error) or WebmillError(f"a task failed with {what}{where}")
    failure.add_note("".join(traceback.format_exception(error)))
    return failure
