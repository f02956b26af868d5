"""Where our commands differ from Typer's: options of several words, and help without types."""

from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An option whose metavar ends in "..." takes the words up to the next option."""
        several = [param.opts[0] for param in self.params if (param.metavar or "").endswith("...")]
        return super().parse_args(ctx, _repeating(several, args))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for param in self.get_params(ctx):
            if not (row := param.get_help_record(ctx)):
                continue
            if param.param_type_name == "argument":
                sections["Arguments"].append((str(param.metavar), row[1]))
            else:
                sections["Options"].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _repeating(options: list[str], words: list[str]) -> list[str]:
    """Write `--known a b` as `--known a --known b`."""
    written: list[str] = []
    option = ""
    for place, word in enumerate(words):
        if word == "--":
            return written + words[place:]
        if word.startswith("-"):
            option = word.partition("=")[0]
        elif option in options and written[-1] != option:
            written.append(option)
        written.append(word)
    return written
