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

app = typer.Typer(
    cls=CommandsByTask,
    help=webmill.__doc__,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in [module.name for module in iter_modules(commands.__path__)]:
    command = getattr(import_module(f"{commands.__name__}.{name}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command()(command)


def main() -> None:
    startup.hurry()
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron and containers often name no locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="webmill")
    except (WebmillError, OSError) as error:
        if os.environ.get("WEBMILL_TRACEBACK"):
            raise
        print(f"error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
