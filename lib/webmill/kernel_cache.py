"""Keep compiled kernels on disk, and load them quickly."""

import fcntl
import mmap
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

NOTICE = "Compiling this command's inner loops. They are kept for next time."

_has_told = mmap.mmap(-1, 1)  # shared with the workers that this process forks


class _Contents(CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, compiled: Any) -> Any:
        # Loading an environment imports the part of the compiler that it belongs to. An empty one
        # is never read.
        *contents, environments = super().reduce(compiled)
        return *contents, [environment for environment in environments if environment.consts]


class _Files(FunctionCache):  # type: ignore[misc]
    _impl_class = _Contents


class KernelCache:
    """What a Numba function asks of its cache. No file is touched before its first call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first loads its whole compiler, which takes half a second.
        rtsys.initialize(context)
        try:
            compiled = self._files._load_overload(signature, context)
        except (EOFError, UnpicklingError):  # a loss of power has cut a file short
            compiled = self._files.flush()
        if compiled is None and not _has_told[0]:
            _has_told[0] = 1
            print(NOTICE, file=sys.stderr)
        return compiled

    def in_turn(self, compile_: Callable[[Any], Any], signature: Any) -> Any:
        """Let one process compile, while the others wait for its result and leave it the cores."""
        index = Path(self._files._cache_file._index_path)
        with global_compiler_lock, index.with_suffix(".lock").open("a") as lock:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            return compile_(signature)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only means compiling again
            self._files.save_overload(signature, compiled)

    @cached_property
    def _files(self) -> Any:
        try:
            return _Files(self._function)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            numba.config.CACHE_DIR = _private_cache()
            return _Files(self._function)


def _private_cache() -> str:
    # Numba loads pickles from its cache, so the folder must be ours alone.
    folder = Path(tempfile.gettempdir(), f"webmill-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    return str(folder) if folder.lstat().st_uid == os.getuid() else tempfile.mkdtemp()
