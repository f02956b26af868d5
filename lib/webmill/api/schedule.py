"""Have cron, systemd or EventBridge bring a store up to date."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from webmill.api import submit_plan
from webmill.api.night_run import night_arguments, night_environment
from webmill.api.run_request import RunRequest
from webmill.cluster.aws import AwsTarget
from webmill.cluster.follow import Say
from webmill.engine.report import Watcher
from webmill.errors import UsageError, WebmillError, unknown
from webmill.schedulers import cron, eventbridge, systemd
from webmill.schedulers.command import night_command
from webmill.schedulers.entry import Schedule, name_for
from webmill.schedulers.timetable import Timetable
from webmill.section import located
from webmill.settings import PathLike, dotted
from webmill.store.folder import Folder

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
    entry = Schedule(name_for(location, name), scheduler, str(when), location)
    if not is_here:
        if env_file or log:
            raise UsageError("--env-file and --log are for this machine: on AWS, use submit.secret")
        text = _on_eventbridge(request, entry, when, on_failure, install, say)
    else:
        arguments = night_arguments(request, conf, settings, runner, workers)
        secrets = Path(located(env_file)) if env_file else None
        log = located(log or Path(_state_home(), "webmill", f"{entry.name}.log"))
        variables = {"WEBMILL_STORE": location, "WEBMILL_LOG": str(log)}
        variables |= night_environment(request, runner, secrets)
        command = night_command(arguments, variables, secrets, on_failure)
        if install:
            text = _install_here(entry, when, command, say)
        else:
            text = SCHEDULERS[scheduler].render(entry, when, command)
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
    found = [one for one in known if (one.name == name if name else one.store == location)]
    if not found:
        hint = f" --with {scheduler}" if scheduler else ", or add --with eventbridge"
        which = name or f"for {location}"
        raise WebmillError(f"there is no schedule {which}: see webmill schedule --list{hint}")
    for one in found:
        SCHEDULERS[one.scheduler].remove(one.name)
    return found


def _install_here(entry: Schedule, when: Timetable, command: str, say: Say) -> str:
    text: str = SCHEDULERS[entry.scheduler].install(entry, when, command)
    other = "systemd" if entry.scheduler == "cron" else "cron"
    try:
        is_doubled = entry.name in [one.name for one in schedules(other)]
    except WebmillError:  # a user who may not use cron has nothing in it
        is_doubled = False
    if is_doubled:
        SCHEDULERS[other].remove(entry.name)
        say(f"Removed {entry.name} from {other}.")
    if entry.scheduler == "systemd" and not systemd.runs_when_logged_out():
        say("The timer runs only while you are logged in, until you run: loginctl enable-linger")
    return text


def _on_eventbridge(
    request: RunRequest,
    entry: Schedule,
    when: Timetable,
    on_failure: str | None,
    install: bool,
    say: Say,
) -> str:
    target = submit_plan.plan(request, on_failure) if request.settings.submit.on_aws else None
    if not isinstance(target, AwsTarget):
        raise UsageError("EventBridge starts runs on AWS: set submit.to to emr or emr-serverless")
    creation = eventbridge.render(entry, when, target)
    say(target.summary)
    if install:
        submit_plan.check(request, target)
        target.bundle.upload(say)
        target.prepare()
        creation = eventbridge.render(entry, when, target)  # now with the application's id
        eventbridge.install(creation)
    return f"{target.bundle.describe()}\n{creation}"


def _known(scheduler: str) -> str:
    if scheduler not in SCHEDULERS:
        raise unknown("scheduler", scheduler, SCHEDULERS)
    return scheduler


def _state_home() -> str:
    return os.environ.get("XDG_STATE_HOME") or "~/.local/state"
