"""Write docs/settings.md from the settings model: python docs/settings_page.py"""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path

from pydantic.fields import FieldInfo

from webmill.section import MB
from webmill.settings import SECTIONS

PAGE = Path(__file__).with_name("settings.md")
OPENING = """\
# Settings

Give a setting with `--set crawl.delay=2`, under its heading in a TOML file (`-c FILE`; `conf/` has
examples), or from Python as `settings={"crawl.delay": 2}`. `--set` wins over the file, and the file
over what the store remembers. Write a list as in TOML: `--set 'crawl.exclude=["/old/", "/tmp/"]'`.
A file can also name `sources = [...]`.

A store remembers its settings, and each run prints those that it took over. `--unset KEY` clears
one. The sections `refresh`, `spark`, `mrjob` and `submit` hold for one run only.

`python docs/settings_page.py` writes this page from the code.
"""


def page() -> str:
    lines = [OPENING]
    for heading, section in SECTIONS.items():
        lines += [f"## {heading}\n", "| setting | default | meaning |", "|---|---|---|"]
        meanings = docstrings(section)
        for name, field in section.model_fields.items():
            lines.append(row(f"{heading}.{name}", field, meanings[name]))
        lines.append("")
    return "\n".join(lines)


def docstrings(section: type) -> dict[str, str]:
    """Pydantic can read these too, but would do so at the start of every process."""
    statements = ast.parse(inspect.getsource(section)).body[0].body
    return {
        field.target.id: following.value.value
        for field, following in pairwise(statements)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
    }


def row(key: str, field: FieldInfo, meaning: str) -> str:
    default = field.get_default(call_default_factory=True)
    shown = "" if default is None else f"`{json.dumps(default, default=list)}`"
    if key.endswith("bytes") and default and default % MB == 0:
        shown = f"{default // MB:,} MiB"
    cells = [f"`{key}`", shown, " ".join(meaning.split())]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page())
