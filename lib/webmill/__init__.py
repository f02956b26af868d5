"""Turn a site, a folder or a set of records into a searchable, ranked and mined collection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webmill.errors import UsageError, WebmillError

if TYPE_CHECKING:
    from webmill.api.builder import TroubleError
    from webmill.api.collection import Collection, open
    from webmill.api.export import export
    from webmill.api.pipeline import run
    from webmill.api.single_job import job

__all__ = [
    "Collection",
    "TroubleError",
    "UsageError",
    "WebmillError",
    "export",
    "job",
    "open",
    "run",
]

# Imported on first use, so that `webmill --help` waits for no array library.
_HOMES = {
    "TroubleError": "builder",
    "Collection": "collection",
    "open": "collection",
    "export": "export",
    "run": "pipeline",
    "job": "single_job",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webmill' has no attribute {name!r}")
    return getattr(import_module(f"webmill.api.{_HOMES[name]}"), name)
