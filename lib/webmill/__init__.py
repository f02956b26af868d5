"""Turn a site, a folder or a web archive into a searchable, ranked and mined collection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webmill.errors import NotBuiltError as NotBuiltError
from webmill.errors import UsageError as UsageError
from webmill.errors import WebmillError as WebmillError

if TYPE_CHECKING:
    from webmill.api.collection import Collection as Collection
    from webmill.api.collection import open as open
    from webmill.api.inspect.export import export as export
    from webmill.api.inspect.parquet import parquet_layout as parquet_layout
    from webmill.api.inspect.why import why as why
    from webmill.api.job import job as job
    from webmill.api.run import run as run
    from webmill.api.schedule import schedule as schedule
    from webmill.api.schedule import schedules as schedules
    from webmill.api.schedule import unschedule as unschedule
    from webmill.api.search.evaluate import evaluate as evaluate
    from webmill.api.submit import submit as submit
    from webmill.api.upkeep.forget import forget as forget
    from webmill.api.upkeep.forget import forgotten_patterns as forgotten_patterns
    from webmill.api.upkeep.snapshots import gc as gc
    from webmill.api.upkeep.snapshots import history as history
    from webmill.api.upkeep.snapshots import rollback as rollback
    from webmill.api.upkeep.sources import add_source as add_source
    from webmill.api.upkeep.sources import list_sources as list_sources
    from webmill.api.upkeep.sources import remove_source as remove_source
    from webmill.api.upkeep.verify import verify as verify
    from webmill.pipeline.report import TroubleError as TroubleError
    from webmill.web.report import report as report
    from webmill.web.server import serve as serve

# Imported on first use, so that `webmill --help` waits for no array library.
_MODULES = {
    "api.collection": ["Collection", "open"],
    "api.inspect.export": ["export"],
    "api.inspect.parquet": ["parquet_layout"],
    "api.inspect.why": ["why"],
    "api.job": ["job"],
    "api.run": ["run"],
    "api.schedule": ["schedule", "schedules", "unschedule"],
    "api.search.evaluate": ["evaluate"],
    "api.submit": ["submit"],
    "api.upkeep.forget": ["forget", "forgotten_patterns"],
    "api.upkeep.snapshots": ["history", "rollback", "gc"],
    "api.upkeep.sources": ["list_sources", "add_source", "remove_source"],
    "api.upkeep.verify": ["verify"],
    "pipeline.report": ["TroubleError"],
    "web.report": ["report"],
    "web.server": ["serve"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webmill' has no attribute {name!r}")
    return getattr(import_module(f"webmill.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
