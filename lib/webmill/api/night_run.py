"""What cron or systemd must say, and must have in the environment, to make a requested run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webmill.api import submit_plan
from webmill.api.run_request import RunRequest
from webmill.engine.runners import RUNNERS
from webmill.errors import UsageError, unknown
from webmill.schedulers.variables import carried_over, check_secrets
from webmill.section import located
from webmill.settings import PathLike
from webmill.store.s3 import is_s3


def night_arguments(
    request: RunRequest,
    conf: PathLike | None,
    settings: Mapping[str, Any],
    runner: str,
    workers: int | None,
) -> list[str]:
    """The conf file is read anew each night, so that editing it needs no new schedule."""
    options = request.stage_options() + ([("--conf", located(conf))] if conf else [])
    for key, value in request.values(settings).items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        options.append(("--unset", key) if value is None else ("--set", f"{key}={text}"))
    if runner not in RUNNERS:
        raise unknown("runner", runner, RUNNERS)
    if workers is not None and (workers < 1 or request.settings.submit.to):
        raise UsageError("--workers takes 1 or more; for a submitted run, set submit.workers")
    if request.settings.submit.to:
        return ["submit", *request.arguments(options, request.given)]
    options += [("--runner", runner)] if runner != "local" else []
    options += [("--workers", str(workers))] if workers else []
    return ["run", *request.arguments(options, request.given)]


def night_environment(request: RunRequest, runner: str, env_file: Path | None) -> dict[str, str]:
    """The variables to write into the schedule. The secret ones must be in `env_file`."""
    submit = request.settings.submit
    if submit.to:
        submit_plan.plan(request)  # refuses now what would be refused each night
    locations = [request.folder.location, *(source.location for source in request.sources)]
    locations += [path for _, path in submit_plan.named_files(request.in_effect)]
    uses_s3 = any(map(is_s3, locations))
    fetches_here = request.reaches_the_web and not submit.on_aws
    check_secrets(env_file, request.credentials if fetches_here else [], uses_s3, fetches_here)
    uses_java = not submit.on_aws and (runner != "local" or bool(submit.to))
    return carried_over(uses_s3, uses_java)
