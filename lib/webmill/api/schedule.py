"""Have cron, systemd or EventBridge bring a store up to date."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from webmill.api import submit
from webmill.api.run_request import RunRequest
from webmill.cluster import cron, eventbridge, systemd
from webmill.cluster.aws import AwsTarget
from webmill.cluster.follow import Say
from webmill.cluster.night_command import night_command
from webmill.cluster.night_variables import carried_over, check_secrets
from webmill.cluster.timetable import Schedule, Timetable
from webmill.engine.report import Watcher
from webmill.engine.runners import RUNNERS
from webmill.errors import UsageError, WebmillError, unknown
from webmill.settings import PathLike, dotted
from webmill.store.folder import Folder
from webmill.store.s3 import is_s3

SCHEDULERS = {"cron": cron, "systemd": systemd, "eventbridge": eventbridge}


def schedule(
    sources: PathLike | Iterable[PathLike] = (),
    store: PathLike = "store",
    *,
    scheduler: str | None = None,
    at: str = "03:00",
    days: str | None = None,
    timezone: str | None = None,
    name: str | None = None,
    env_file: PathLike | None = None,
    on_failure: str | None = None,
    log: PathLike | None = None,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    runner: str = "local",
    workers: int | None = None,
    install: bool = False,
    watcher: Watcher | None = None,
) -> str:
    """Return the schedule as its scheduler takes it. `install` replaces any of the same name.

    It runs `webmill submit` if submit.to is set, and otherwise `webmill run`. The scheduler is by
    default EventBridge for EMR and EMR Serverless, and cron for the rest.
    """
    say = (watcher or Watcher()).message
    # Or the night after an edit of the conf file would apply it and fetch nothing.
    settings = dotted(settings) | {"refresh.fetch": True}
    request = RunRequest(sources, store, only, also, conf, settings)
    scheduler = _known(scheduler or ("eventbridge" if request.settings.submit.on_aws else "cron"))
    is_here = scheduler != "eventbridge"
    when = Timetable.parse(at, days, timezone or (None if is_here else "UTC"))
    location = request.folder.location
    entry = Schedule(_checked(name or _name_for(location)), scheduler, str(when), location)
    if not is_here:
        if env_file or log:
            raise UsageError("--env-file and --log are for this machine: on AWS, use submit.secret")
        text = _on_eventbridge(request, entry, when, on_failure, install, say)
    else:
        arguments = _arguments(request, conf, settings, runner, workers)
        secrets = _absolute(env_file) if env_file else None
        log = _absolute(log or Path(_state_home(), "webmill", f"{entry.name}.log"))
        variables = {"WEBMILL_STORE": location, "WEBMILL_LOG": str(log)}
        variables |= _environment(request, runner, secrets)
        command = night_command(arguments, variables, secrets, on_failure)
        text = _on_this_machine(entry, when, command, install, say)
    if install:
        say(f"Installed {entry.name}: {when}." + (f" Its log is {log}." if log else ""))
    return text


def schedules(scheduler: str | None = None) -> list[Schedule]:
    """Those of one scheduler, or by default of this machine's two."""
    chosen = [_known(scheduler)] if scheduler else ["cron", "systemd"]
    return [found for name in chosen for found in SCHEDULERS[name].installed()]


def unschedule(
    store: PathLike = "store", name: str | None = None, scheduler: str | None = None
) -> list[Schedule]:
    """Remove the schedule of this name, or else all the store's. A run that has begun goes on."""
    location, known = Folder(store).location, schedules(scheduler)
    if not (
        found := [one for one in known if (one.name == name if name else one.store == location)]
    ):
        hint = f" --with {scheduler}" if scheduler else ", or add --with eventbridge"
        which = name or f"for {location}"
        raise WebmillError(f"there is no schedule {which}: see webmill schedule --list{hint}")
    for one in found:
        SCHEDULERS[one.scheduler].remove(one.name)
    return found


def _name_for(location: str) -> str:
    """The store's last name, and a hash so that two stores called `store` can both be scheduled."""
    last = re.sub(r"[^A-Za-z0-9]+", "-", Path(location).name).strip("-")[:40] or "store"
    return f"{last}-{sha256(os.fsencode(location)).hexdigest()[:6]}"


def _on_this_machine(
    entry: Schedule, when: Timetable, command: str, install: bool, say: Say
) -> str:
    if entry.scheduler == "cron":
        text = cron.render(entry, when, command)
        if install:
            cron.install(entry.name, text)
        return text
    units = systemd.render(entry, when, command)
    if install:
        systemd.install(entry.name, units)
        if not systemd.runs_when_logged_out():
            say(
                "The timer runs only while you are logged in, until you run: loginctl enable-linger"
            )
    return "\n".join(f"# {file}\n{text}" for file, text in units.items())


def _on_eventbridge(
    request: RunRequest,
    entry: Schedule,
    when: Timetable,
    on_failure: str | None,
    install: bool,
    say: Say,
) -> str:
    target = submit.plan(request, on_failure) if request.settings.submit.on_aws else None
    if not isinstance(target, AwsTarget):
        raise UsageError("EventBridge starts runs on AWS: set submit.to to emr or emr-serverless")
    creation = eventbridge.render(entry, when, target)
    say(f"On {target.size}, for at most {target.submit.hours:g} hours.")
    if install:
        submit.check(request, target)
        target.bundle.upload(say)
        target.prepare()
        eventbridge.install(creation := eventbridge.render(entry, when, target))
    return f"{target.bundle.describe()}\n{creation}"


def _arguments(
    request: RunRequest,
    conf: PathLike | None,
    settings: Mapping[str, Any],
    runner: str,
    workers: int | None,
) -> list[str]:
    """The conf file is read anew each night, so that editing it needs no new schedule."""
    options = request.stage_options() + ([("--conf", str(_absolute(conf)))] if conf else [])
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


def _environment(request: RunRequest, runner: str, env_file: Path | None) -> dict[str, str]:
    places = request.settings.submit
    if places.to:
        submit.plan(request)  # refuses now what would be refused each night
    locations = [request.folder.location, *(source.location for source in request.sources)]
    uses_s3 = any(map(is_s3, locations))
    fetches_here = request.reaches_the_web and not places.on_aws
    check_secrets(env_file, request.credentials if fetches_here else [], uses_s3, fetches_here)
    uses_java = not places.on_aws and (runner != "local" or bool(places.to))
    return carried_over(uses_s3, uses_java)


def _known(scheduler: str) -> str:
    if scheduler not in SCHEDULERS:
        raise unknown("scheduler", scheduler, SCHEDULERS)
    return scheduler


def _checked(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,56}", name, re.ASCII):
        raise UsageError(f"--name takes up to 56 letters, digits and ._-, not {name!r}")
    return name


def _absolute(path: PathLike) -> Path:
    return Path(path).expanduser().absolute()


def _state_home() -> str:
    return os.environ.get("XDG_STATE_HOME") or "~/.local/state"
