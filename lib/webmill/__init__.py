"""Turn a site, a folder or a web archive into a searchable, ranked and mined collection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webmill.errors import NotBuiltError as NotBuiltError
from webmill.errors import UsageError as UsageError
from webmill.errors import WebmillError as WebmillError

if TYPE_CHECKING:
    from webmill.api.collection import Collection as Collection
    from webmill.api.collection import open as open
    from webmill.api.evaluate import evaluate as evaluate
    from webmill.api.export import export as export
    from webmill.api.forgetting import forget as forget
    from webmill.api.inspect_parquet import parquet_layout as parquet_layout
    from webmill.api.pipeline import run as run
    from webmill.api.run_report import TroubleError as TroubleError
    from webmill.api.schedule import schedule as schedule
    from webmill.api.schedule import schedules as schedules
    from webmill.api.schedule import unschedule as unschedule
    from webmill.api.single_job import job as job
    from webmill.api.snapshots import gc as gc
    from webmill.api.snapshots import history as history
    from webmill.api.snapshots import rollback as rollback
    from webmill.api.source_list import add_source as add_source
    from webmill.api.source_list import list_sources as list_sources
    from webmill.api.source_list import remove_source as remove_source
    from webmill.api.submit import submit as submit
    from webmill.api.verification import verify as verify
    from webmill.api.why import why as why

# Imported on first use, so that `webmill --help` waits for no array library.
_MODULES = {
    "run_report": ["TroubleError"],
    "collection": ["Collection", "open"],
    "evaluate": ["evaluate"],
    "export": ["export"],
    "forgetting": ["forget"],
    "inspect_parquet": ["parquet_layout"],
    "pipeline": ["run"],
    "schedule": ["schedule", "schedules", "unschedule"],
    "single_job": ["job"],
    "snapshots": ["history", "rollback", "gc"],
    "source_list": ["list_sources", "add_source", "remove_source"],
    "submit": ["submit"],
    "verification": ["verify"],
    "why": ["why"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webmill' has no attribute {name!r}")
    return getattr(import_module(f"webmill.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
