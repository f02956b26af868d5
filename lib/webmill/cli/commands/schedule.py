"""webmill schedule"""

from dataclasses import astuple
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, print_line, say
from webmill.errors import UsageError


def schedule(
    sources: Annotated[
        list[str] | None, Argument(metavar="SOURCE", help="Any that the store lacks so far.")
    ] = None,
    store: options.Store = "store",
    install: Annotated[
        bool, Option("--install", help="Install it, and not just print it.")
    ] = False,
    lists: Annotated[bool, Option("--list", help="List the installed schedules.")] = False,
    remove: Annotated[bool, Option("--remove", help="Remove the store's, or --name.")] = False,
    scheduler: Annotated[
        str | None,
        Option(
            "--with",
            metavar="SCHEDULER",
            help="cron, systemd or eventbridge.  [default: cron, or eventbridge for EMR]",
        ),
    ] = None,
    at: Annotated[str, Option(metavar="HH:MM", help="Also 6,18:30, or '*:15' hourly.")] = "03:00",
    days: Annotated[str | None, Option(metavar="LIST", help="Such as mon,thu or mon-fri.")] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="For systemd or EventBridge: Europe/Paris.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="For a store with several schedules.")
    ] = None,
    env_file: Annotated[
        str | None, Option(metavar="FILE", help="NAME='value' lines that only you can read.")
    ] = None,
    on_failure: Annotated[
        str | None, Option(metavar="COMMAND", help="A shell command, given the end of the log.")
    ] = None,
    log: Annotated[str | None, Option(metavar="FILE", help="Where runs add their output.")] = None,
    only: options.Only = None,
    also: options.Also = None,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    runner: options.RunnerName = "local",
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Bring a store up to date every night.

    Prints a cron line, a systemd timer or an EventBridge schedule, or installs it.
    """
    if install + lists + remove > 1:
        raise UsageError("give only one of --install, --list and --remove")
    if as_json and not (lists or remove):
        raise UsageError("--json goes with --list or --remove")
    from webmill.cli.progress import Progress

    if lists or remove:
        found = (
            webmill.schedules(scheduler) if lists else webmill.unschedule(store, name, scheduler)
        )
        if not found:
            say(f"There is no schedule in {scheduler or 'cron or systemd'}.")
        for one in found:
            if as_json:
                print_json(one)
            else:
                print_line(("Removed " if remove else "") + "  ".join(astuple(one)))
        return
    text = webmill.schedule(
        sources or (),
        store,
        scheduler=scheduler,
        at=at,
        days=days,
        timezone=timezone,
        name=name,
        env_file=env_file,
        on_failure=on_failure,
        log=log,
        only=only or (),
        also=also or (),
        conf=conf,
        settings=options.parse_settings(assignments),
        runner=runner,
        workers=workers,
        install=install,
        watcher=Progress(),
    )
    if not install:
        print(text, end="")
