"""What webmill says of itself: its commands by what they are for, and its version."""

from typing import Annotated, Any

from typer import Exit, Option
from typer.core import TyperGroup

TASKS = {
    "Build": ["run", "sources", "job", "submit"],
    "Search": ["search", "suggest", "plan", "serve", "eval"],
    "Analyse": ["links", "copies", "genealogy", "categorize", "catalogue"],
    "Look inside": ["inspect", "why", "sql", "export", "report"],
    "Keep up": ["schedule", "history", "rollback", "forget", "gc", "verify"],
}


class CommandsByTask(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, names in TASKS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names
            ]
            with formatter.section(task):
                formatter.write_dl(rows)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"webmill {version('webmill')}")
        raise Exit


def own_options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Those that come before any command."""
