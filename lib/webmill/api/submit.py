"""Send a run to a cluster, and follow it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from webmill.api.run_request import RunRequest
from webmill.api.submit_plan import check, plan
from webmill.cluster.follow import start_and_follow
from webmill.engine.report import Watcher
from webmill.settings import PathLike, dotted


@dataclass(frozen=True)
class SubmitReport:
    request: str
    """All that is uploaded and sent, as text."""
    id: str = ""
    """The cluster, step, job run or process. Empty after a dry run."""
    logs: str = ""


def submit(
    sources: PathLike | Iterable[PathLike] = (),
    store: PathLike = "store",
    *,
    to: str | None = None,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    unset: Sequence[str] = (),
    dry_run: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
) -> SubmitReport:
    """Do what `run` does, on a cluster. Returns when the run has succeeded, or raises its error.

    `to` stands for the setting submit.to. A dry run contacts nobody. With `detach`, this returns
    once the run has started.
    """
    say = (watcher or Watcher()).message
    chosen = dotted(settings) | ({"submit.to": to} if to else {})
    request = RunRequest(sources, store, only, also, conf, chosen, unset)
    target = plan(request)
    text = f"{target.bundle.describe()}\n{target.describe()}"
    say(target.summary)
    if dry_run:
        return SubmitReport(text)
    check(request, target)
    target.bundle.upload(say)
    logs = start_and_follow(target, say, detach)
    return SubmitReport(text, target.id, logs)
