"""Print rows as aligned columns."""

from collections.abc import Sequence

from webmill.cli.text import one_line


def print_columns(rows: Sequence[Sequence[str]], *, numbers_from: int | None = None) -> None:
    """Columns from the index `numbers_from` on are aligned to the right."""
    columns = []
    for n, column in enumerate(zip(*rows, strict=True)):
        cells = [one_line(cell) for cell in column]
        width = max(map(len, cells))
        is_number = numbers_from is not None and n >= numbers_from
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
