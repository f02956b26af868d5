"""Show a document's copied passages beside their sources."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from webmill.cli.text import one_line
from webmill.copies.findings import Findings


def print_findings(file: str, findings: Findings) -> None:
    console = Console()
    verdict = "copied" if findings.is_copied else "not copied"
    found = f"{findings.share:.0%} of its {findings.words:,} words are in other pages"
    console.print(_plain(f"{file}: {verdict} ({found})", "bold"), soft_wrap=True)
    for source in findings.sources:
        title = f" ({source.title})" if source.title else ""
        console.print()
        console.print(_plain(f"{source.share:.0%} from {source.id}{title}"), soft_wrap=True)
        sides = Table(box=box.SQUARE, show_lines=True, expand=True)
        for heading in ("the file", "the source"):
            sides.add_column(heading, ratio=1, overflow="fold")
        for passage in source.passages:
            sides.add_row(_plain(passage.text), _plain(passage.source_text))
        console.print(sides)


def _plain(text: str, style: str = "") -> Text:
    """Neither markup nor escape codes in it take effect."""
    return Text(" ".join(one_line(text).split()), style)
