"""The webmill command. Each part imports what it needs when it runs, so that a start is quick."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

import webmill
from webmill import startup
from webmill.cli import commands
from webmill.cli.text import one_line
from webmill.errors import UsageError, WebmillError

if TYPE_CHECKING:
    from typer import Typer


def main() -> None:
    startup.hurry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron and containers often name no locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if _wants_the_usual_workers(sys.argv[1:]):
            import_module("webmill.workers.head_start").start_workers()
        build_app(*sys.argv[1:2])(prog_name="webmill")
    except (WebmillError, OSError) as error:
        if os.environ.get("WEBMILL_TRACEBACK"):
            raise
        print(f"error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def build_app(asked_for: str = "") -> "Typer":
    """With just the command that is asked for, if there is such a one: all would take 50 ms."""
    from typer import Typer

    from webmill.cli.command import Command
    from webmill.cli.help import CommandsByTask, own_options

    app = Typer(
        cls=CommandsByTask,
        callback=own_options,
        help=webmill.__doc__,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = [module.name for module in iter_modules(commands.__path__)]
    for name in [asked_for] if asked_for in names else names:
        command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        if isinstance(command, Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = Command
            app.add_typer(command, name=name)
        else:
            app.command(cls=Command)(command)
    return app


def _wants_the_usual_workers(words: list[str]) -> bool:
    """They are the slowest part of a start, and parsing the options takes a sixth of a second."""
    others = ("--runner", "--workers", "--help", "-h")
    return words[:1] in (["run"], ["job"]) and not any(word.startswith(others) for word in words)
