"""Shorten the start of the processes that webmill owns. A user's own Python is left as it is."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import Any

# Libraries make about this many objects as they load, and hardly any garbage.
IMPORTED_OBJECTS = 400_000
OBJECTS_PER_COLLECTION = 50_000


class _NoPandas:
    """pyarrow loads pandas wherever it is installed, for a third of a second. We never use it."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("webmill has not loaded pandas", name=name)


def hurry() -> None:
    """The earlier in a process, the more it saves."""
    if _NoPandas in sys.meta_path:
        return
    sys.meta_path.insert(0, _NoPandas)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it searches every package
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin for 80 ms
    gc.set_threshold(IMPORTED_OBJECTS)
    gc.callbacks.append(_spare_imports)
    atexit.register(gc.freeze)


def admit_pandas() -> None:
    """Call this before running a user's code, which may want it."""
    if _NoPandas in sys.meta_path:
        sys.meta_path.remove(_NoPandas)
        with suppress(ImportError):  # pyarrow remembers that there was none, until it is asked
            __import__("pyarrow").table({}).to_pandas()


def _spare_imports(*_: Any) -> None:
    """Keep the first collection, and all later ones, from walking what has been loaded."""
    gc.callbacks.remove(_spare_imports)
    gc.freeze()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
