"""Load what users add to webmill: from an installed package's entry points, or from a file."""

import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from webmill.errors import UsageError
from webmill.startup import admit_pandas


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    entries = {entry.name: entry for entry in entry_points(group=group)}
    if not all(is_ours(entry.value) for entry in entries.values()):
        admit_pandas()
    return entries


def is_ours(location: str) -> bool:
    return location.startswith("webmill_jobs.")


def read_source(kind: str, path: str) -> str:
    if not Path(path).is_file():
        raise UsageError(f"there is no {kind} file {path}")
    return decode_source(Path(path).read_bytes())


def run_source(kind: str, path: str, source: str) -> ModuleType:
    """Make a module of a file's text. The file itself need not be on this machine."""
    admit_pandas()
    module = ModuleType(f"webmill_{kind}_{Path(path).stem}")
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module
