"""The webmill command. Each command imports what it needs when it runs, so --help is quick."""

import os
import sys

import typer

from webmill.cli import build, query
from webmill.cli.text import one_line
from webmill.errors import UsageError, WebmillError

app = typer.Typer(
    help="Turn a site, a folder or a set of records into a searchable, ranked and mined collection.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (build.run, build.job, query.search, query.sql):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="webmill")
    except (WebmillError, OSError) as error:
        if os.environ.get("WEBMILL_TRACEBACK"):
            raise
        print(f"error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
