"""The webmill command. Each command imports what it needs when it runs, so --help is quick."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

import webmill
from webmill import startup
from webmill.cli import commands
from webmill.cli.help import CommandsByTask
from webmill.cli.text import one_line
from webmill.errors import UsageError, WebmillError


def build_app(asked_for: str = "") -> typer.Typer:
    """With just the command that is asked for, if there is such a one: all would take 50 ms."""
    app = typer.Typer(
        cls=CommandsByTask,
        callback=lambda: None,  # or typer would make a lone command the whole program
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
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def __getattr__(name: str) -> typer.Typer:
    if name != "app":
        raise AttributeError(name)
    return build_app()


def main() -> None:
    startup.hurry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron and containers often name no locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        build_app(*sys.argv[1:2])(prog_name="webmill")
    except (WebmillError, OSError) as error:
        if os.environ.get("WEBMILL_TRACEBACK"):
            raise
        print(f"error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
